// The types that a setting can have. Each ties a member of Settings to its text, which is Redis's:
// what follows the name in redis.conf, and what CONFIG GET prints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"

namespace footfall::config {

// What a source needs to know to turn its own notation into a field's text.
enum class Shape {
  kText,
  kNumber,
  kSwitch,
  kList,         // Words with spaces between them.
  kGrowingList,  // The same, but giving it again adds to it, and giving no words empties it.
};

struct Field {
  Shape shape;
  std::string expected;  // Completes "expected ...".

  // Returns false, and changes nothing, if the text is not as expected.
  std::function<bool(std::string_view text, Settings&)> parse;
  std::function<std::string(const Settings&)> print;

  bool is_list() const { return shape == Shape::kList || shape == Shape::kGrowingList; }
};

inline constexpr std::size_t kMaxSizeBytes = std::numeric_limits<std::int64_t>::max();

enum class IfEmpty { kAccept, kRefuse };

Field Integer(int Settings::*member, int min, int max = std::numeric_limits<int>::max());
Field Size(std::size_t Settings::*member, std::size_t min, std::size_t max = kMaxSizeBytes);
Field FileMode(int Settings::*member);
Field Switch(bool Settings::*member);
Field AlwaysOff(bool Settings::*member, std::string_view reason);
Field Path(std::string Settings::*member, IfEmpty if_empty);
Field FileName(std::string Settings::*member);
Field Level(LogLevel Settings::*member);
Field Addresses(std::vector<std::string> Settings::*member);
Field SavePoints(std::vector<SavePoint> Settings::*member);

}  // namespace footfall::config
