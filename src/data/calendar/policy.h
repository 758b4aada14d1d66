// What the operator has asked for a series: its time zone, and what to keep for how long.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "data/calendar/day.h"
#include "data/calendar/zone.h"

namespace footfall::calendar {

// Each is about a hundred years.
inline constexpr int kMaxKeepDays = 36'600;
inline constexpr int kMaxKeepWeeks = 5'300;
inline constexpr int kMaxKeepMonths = 1'200;

// A key expires this many units after its own unit has ended. The roll-ups need `keep_days`.
struct Policy {
  std::string match;  // A glob, for the name of the series.
  Zone zone;
  Spelling day_format = Spelling::kCompact;
  std::optional<int> keep_days;    // Empty: for ever.
  std::optional<int> keep_weeks;   // Empty: no such roll-up.
  std::optional<int> keep_months;  // The same.
  bool all_time = false;
  bool count_views = false;

  bool rolls_up() const { return keep_weeks || keep_months || all_time; }

  // The first day on which the key of the unit that `day` is in is gone. Empty if the policy gives
  // no such key a deadline.
  std::optional<Day> DayOfExpiry(Day day, Unit unit) const;

  // Whether, as of `today`, that key is one that the policy has and has not let go of.
  bool Keeps(Day day, Unit unit, Day today) const;

  bool operator==(const Policy&) const = default;
};

// The value of the setting day-format: "%Y%m%d" or "%Y-%m-%d".
constexpr std::string_view FormatOf(Spelling spelling) {
  return spelling == Spelling::kCompact ? "%Y%m%d" : "%Y-%m-%d";
}

}  // namespace footfall::calendar
