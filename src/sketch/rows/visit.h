// One view by one visitor, with its dimensions. It is stored as:
//
//   bytes  field
//       1  "V"
//       3  the register that the visitor raises, as in a RegisterList. The visitor's id is not kept
//       1  the number of labels, each of which is:
//            1 and that many  the dimension
//            2 and that many  the value. A length of 65,535, with no bytes, stands for (other)
//
// At high precision it starts with "W", and has the visitor's token of 8 bytes for the register.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "sketch/fine/token.h"
#include "sketch/hll/register.h"

namespace footfall::rows {

inline constexpr std::size_t kMaxLabels = 8;       // Of one visit.
inline constexpr std::size_t kMaxDimensions = 32;  // Of one table.
inline constexpr std::size_t kMaxDimensionBytes = 64;
inline constexpr std::size_t kMaxValueBytes = 1024;

// The values of the visits that lack a dimension, and of those whose value found no room.
inline constexpr std::string_view kNone = "(none)";
inline constexpr std::string_view kOther = "(other)";

// What one table may hold.
struct Limits {
  std::size_t values;  // Of each dimension.
  std::size_t rows;
};
inline constexpr Limits kNoLimits = {SIZE_MAX, SIZE_MAX};

// These accept untrusted text.
absl::Status CheckDimension(std::string_view name);
absl::Status CheckValue(std::string_view value);

struct Label {
  Label(std::string_view dimension_in, std::string_view value_in, bool is_other_in = false)
      : dimension(dimension_in), value(value_in), is_other(is_other_in) {}

  std::string_view dimension;
  std::string_view value;
  bool is_other;  // Unlike a value that merely reads so, it says that values were lost.
};

// It refers to the words or the bytes that it was read from.
struct Visit {
  static constexpr char kTag = 'V';
  static constexpr char kFineTag = 'W';

  // These fill it in place, since it is large. After a failure it is of no use.

  // `words` are dimensions and values in turn, and are untrusted.
  absl::Status ParseLabels(std::span<const std::string_view> words);
  // From the front of untrusted bytes.
  bool TakeFrom(std::string_view& bytes);

  void AppendTo(std::string& out) const;

  bool is_fine() const { return token != 0; }

  hll::Register visitor{};
  absl::InlinedVector<Label, kMaxLabels> labels;  // Of different dimensions.
  fine::Token token = 0;                          // Only at high precision. It folds to `visitor`.
};

// Calls `use(const Visit&)` for each of those that the sound bytes hold.
template <typename Use>
void ForEachVisit(std::string_view bytes, Use use) {
  for (Visit visit; visit.TakeFrom(bytes);) use(visit);
}

}  // namespace footfall::rows
