// The end of a key's name, which says what part of its series the key covers.
//
//   PREFIX:20261107 or PREFIX:2026-11-07   a day
//   PREFIX:week:2026W45                    an ISO week
//   PREFIX:month:202611                    a month
//   PREFIX:all                             all time
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "data/calendar/day.h"

namespace footfall::calendar {

// The unit that `day` is in, or all time if there is no unit.
struct Span {
  std::optional<Unit> unit;
  Day day;

  bool is_day() const { return unit == Unit::kDay; }
};

inline constexpr Span kAllTime;

// Only a day has two spellings.
void AppendSuffix(std::string& name, Span span, Spelling spelling);

struct SplitName {
  std::string_view prefix;
  Span span;
};

// Empty for a name with no such end.
std::optional<SplitName> SplitKeyName(std::string_view name);

}  // namespace footfall::calendar
