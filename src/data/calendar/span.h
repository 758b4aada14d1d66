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
  // For all time, every day that can be written down.
  Days days() const { return unit ? Around(day, *unit) : Days{kFirstDay, kLastDay}; }

  // Spans are numbered so that one RunMap can hold them all: the days first, each with its own
  // number, and then the weeks, the months and all time. Stored data holds these numbers.
  int number() const;
  static Span FromNumber(int number);
  static constexpr int kFirstWeekNumber = 1 << 22;
  static constexpr int kFirstMonthNumber = 2 << 22;
  static constexpr int kAllTimeNumber = 3 << 22;
};

inline constexpr Span kAllTime;

// Only a day has two spellings.
void AppendSuffix(std::string& name, Span span, Spelling spelling);

struct SplitName {
  std::string_view prefix;
  Span span;
  Spelling spelling = Spelling::kCompact;
};

// Empty for a name with no such end.
std::optional<SplitName> SplitKeyName(std::string_view name);

// True of every roll-up's name, and of few others. It is much quicker than SplitKeyName.
inline bool MayNameRollUp(std::string_view name) {
  const auto has_colon_before = [&](std::size_t bytes) {
    return name.size() > bytes && name[name.size() - bytes - 1] == ':';
  };
  return has_colon_before(sizeof "all" - 1) || has_colon_before(sizeof "202611" - 1) ||
         has_colon_before(sizeof "2026W45" - 1);
}

}  // namespace footfall::calendar
