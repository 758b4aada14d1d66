// What the operator has asked for a series: its time zone, and what to keep for how long.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "data/calendar/day.h"
#include "data/calendar/identity.h"
#include "data/calendar/zone.h"

namespace footfall::fine {
class IdKey;
}  // namespace footfall::fine

namespace footfall::calendar {

// Each is about a hundred years.
inline constexpr int kMaxKeepDays = 36'600;
inline constexpr int kMaxKeepWeeks = 5'300;
inline constexpr int kMaxKeepMonths = 1'200;
// A year, and a week.
inline constexpr int kMaxKeepHours = 8'784;
inline constexpr int kMaxKeepMinutes = 10'080;

inline constexpr int kDefaultMaxValues = 100'000;
inline constexpr int kDefaultMaxRows = 1'000'000;
inline constexpr int kHighestRowLimit = 10'000'000;  // For either.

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
  std::optional<int> keep_hours;    // Empty: they are not counted.
  std::optional<int> keep_minutes;  // The same.
  std::optional<int> max_values;    // Of each dimension, in a day or a roll-up. Empty: the default.
  std::optional<int> max_rows;      // The same.
  bool has_high_precision = false;
  Identity identity;
  // Only in the configuration. A policy in force has just the key's fingerprint.
  std::string id_key_file;
  std::shared_ptr<const fine::IdKey> id_key;
  // Only in use: the configuration gives it a key, but it is stored without. It takes no visitors.
  bool ignores_configured_key = false;

  std::optional<int> Keep(Resolution resolution) const {
    return resolution == Resolution::kHour ? keep_hours : keep_minutes;
  }
  // Whether Redis's hash of an id is all that it needs.
  bool hashes_as_redis() const {
    return !has_high_precision && identity.key_fingerprint.empty() && !ignores_configured_key;
  }
  bool keeps_intervals() const { return keep_hours || keep_minutes; }
  bool rolls_up() const { return keep_weeks || keep_months || all_time; }

  // The first day on which the key of the unit that `day` is in is gone. Empty if the policy gives
  // no such key a deadline.
  std::optional<Day> DayOfExpiry(Day day, Unit unit) const;

  // Whether, as of `today`, that key is one that the policy has and has not let go of.
  bool Keeps(Day day, Unit unit, Day today) const;

  bool operator==(const Policy&) const = default;
};

constexpr std::string_view KeepKeyOf(Resolution resolution) {
  return resolution == Resolution::kHour ? "keep-hours" : "keep-minutes";
}

// The value of the setting day-format: "%Y%m%d" or "%Y-%m-%d".
constexpr std::string_view FormatOf(Spelling spelling) {
  return spelling == Spelling::kCompact ? "%Y%m%d" : "%Y-%m-%d";
}

}  // namespace footfall::calendar
