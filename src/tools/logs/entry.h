#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "base/status.h"
#include "data/calendar/day.h"

namespace footfall::importer {

// One record of a log whose time could be read, whether it counts or not.
struct Entry {
  // As it was written, without its line ending. No flag changes it.
  std::string_view text;
  bool has_line_ending = true;  // The last of a file may still be half written.
  calendar::Day day;
  std::optional<std::int64_t> time_ms;  // Right to the minute. Empty if it has only a date.

  bool counts = false;  // If not, it is left out, and has no visitor or labels.
  std::string_view visitor;
  // Dimensions and their values in turn, within the limits of sketch/rows/visit.h.
  std::span<const std::string_view> labels;
};

// Takes the entries of one file, in order. A failure ends the reading.
class EntrySink {
 public:
  virtual ~EntrySink() = default;
  virtual absl::Status Add(const Entry& entry) = 0;
};

}  // namespace footfall::importer
