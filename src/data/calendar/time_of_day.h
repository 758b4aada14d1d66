// A time of day and its offset from UTC.
//
//            strict                  lenient adds
//   time     09:05, 09:05:03.250     9:05, 090503, 09:05:03,250, 09:05.5
//   offset   +08:00, +0800, -08      +8, +8:00
//
// Each function consumes the start of `text`, and may have consumed some if it fails. They are
// inline because the importer may call them for every line.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "data/calendar/digits.h"

namespace footfall::calendar {

enum class Strictness { kStrict, kLenient };

struct TimeOfDay {
  std::int64_t seconds;  // Since midnight.
  // From the two digits of seconds to the end of the text, or 0 if there are none.
  std::size_t bytes_from_seconds;
};

// No day starts within a second, so a fraction's value is of no use.
constexpr void SkipFraction(std::string_view& text, Strictness strictness) {
  if (text.size() < 2 || !IsDigit(text[1])) return;
  if (Take(text, '.') || (strictness == Strictness::kLenient && Take(text, ','))) {
    text.remove_prefix(CountLeadingDigits(text));
  }
}

constexpr std::optional<TimeOfDay> TakeTimeOfDay(std::string_view& text, Strictness strictness) {
  const bool lenient = strictness == Strictness::kLenient;
  const std::size_t digits = lenient ? CountLeadingDigits(text) : 2;
  const bool compact = digits == 6;
  const auto hour = TakeDigits(text, digits == 1 ? 1 : 2);
  if (!hour || (!compact && !Take(text, ':'))) return std::nullopt;
  const auto minute = TakeDigits(text, 2);
  const bool has_seconds = compact || Take(text, ':');
  const std::size_t bytes_from_seconds = has_seconds ? text.size() : 0;
  const auto second = has_seconds ? TakeDigits(text, 2) : 0;
  if (!minute || !second || *hour > 23 || *minute > 59 || *second > 60) return std::nullopt;
  if (has_seconds || lenient) SkipFraction(text, strictness);
  // A leap second belongs to the day that it ends.
  return TimeOfDay{(*hour * 60 + *minute) * 60 + std::min<std::int64_t>(*second, 59),
                   bytes_from_seconds};
}

// In seconds east of UTC.
constexpr std::optional<std::int64_t> TakeUtcOffset(std::string_view& text, Strictness strictness) {
  const bool is_west = Take(text, '-');
  if (!is_west && !Take(text, '+')) return std::nullopt;
  const bool is_short = strictness == Strictness::kLenient && CountLeadingDigits(text) == 1;
  const auto hours = TakeDigits(text, is_short ? 1 : 2);
  const auto minutes = Take(text, ':') || CountLeadingDigits(text) > 0 ? TakeDigits(text, 2) : 0;
  if (!hours || !minutes || *hours > 23 || *minutes > 59) return std::nullopt;
  return (*hours * 60 + *minutes) * (is_west ? -60 : 60);
}

}  // namespace footfall::calendar
