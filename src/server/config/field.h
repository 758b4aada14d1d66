// The types that a setting can have. Each ties a member of Settings to its text, which is Redis's:
// what follows the name in redis.conf, and what CONFIG GET prints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::config {

// What a source needs to know to turn its own notation into a field's text.
enum class Shape {
  kText,
  kPath,
  kNumber,
  kSwitch,
  kList,         // Words with spaces between them.
  kGrowingList,  // The same, but giving it again adds to it, and giving no words empties it.
  kLines,        // Each time that it is given adds one line of words.
};

struct Field {
  Shape shape;
  std::string expected;  // Completes "expected ...".

  // Returns false, and changes nothing, if the text is not as expected.
  std::function<bool(std::string_view text, Settings&)> parse;
  std::function<std::string(const Settings&)> print;
  // If there is one, it says why `parse` failed, better than `expected` can.
  std::function<absl::Status(std::string_view text, const Settings&)> explain;

  bool is_secret = false;  // The value must not appear in an error or a log.
  bool is_fixed = false;   // Only the default is accepted.

  bool is_list() const {
    return shape == Shape::kList || shape == Shape::kGrowingList || shape == Shape::kLines;
  }

  // The text for words that a file's reader or a shell has already split and unquoted.
  std::string Join(std::span<const std::string> words) const;
};

inline constexpr std::size_t kMaxSizeBytes = std::numeric_limits<std::int64_t>::max();

enum class IfEmpty { kAccept, kRefuse };

Field Integer(int Settings::*member, int min, int max = std::numeric_limits<int>::max());
Field Integer(std::int64_t Settings::*member, std::int64_t min, std::int64_t max);
Field Size(std::size_t Settings::*member, std::size_t min, std::size_t max = kMaxSizeBytes);
Field Budget(MemoryBudget Settings::*member);
Field FileMode(int Settings::*member);
Field Switch(bool Settings::*member);
Field Text(std::string Settings::*member);
Field Path(std::string Settings::*member, IfEmpty if_empty);
Field FileName(std::string Settings::*member);
Field Addresses(std::vector<std::string> Settings::*member);
Field SavePoints(std::vector<SavePoint> Settings::*member);
Field Limits(OutputLimits Settings::*member);
Field TlsVersions(std::vector<TlsVersion> Settings::*member);
Field UserLines(std::vector<std::string> Settings::*member);

// One of `names`, which are in the order of T's values. field.cc lists the types.
template <typename T>
Field Choice(T Settings::*member, const std::vector<std::string_view>& names);

// Each line adds to a list. `add` changes nothing if it fails, and its error is the one shown.
template <typename Item>
Field Lines(std::vector<Item> Settings::*member, std::string_view expected,
            absl::Status (*add)(std::string_view line, std::vector<Item>&),
            std::string (*print)(const std::vector<Item>&)) {
  return {
      .shape = Shape::kLines,
      .expected = std::string(expected),
      .parse = [=](std::string_view text,
                   Settings& settings) { return add(text, settings.*member).ok(); },
      .print = [=](const Settings& settings) { return print(settings.*member); },
      .explain =
          [=](std::string_view text, const Settings& settings) {
            std::vector<Item> items = settings.*member;
            return add(text, items);
          },
  };
}

Field Secret(Field field);

// Refuses every value but the default. `reason` completes "expected DEFAULT, as ...".
Field OnlyDefault(Field field, std::string_view reason);

}  // namespace footfall::config
