// Days, ISO weeks and months. None of this depends on a time zone.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/time/civil_time.h>

namespace footfall::calendar {

using Day = absl::CivilDay;

// The days that can be written down. Unix time starts at the first, and years have four digits.
inline constexpr Day kFirstDay(1970, 1, 1);
inline constexpr Day kLastDay(9999, 12, 31);

// Both ends are included.
struct Days {
  Day first;
  Day last;

  std::int64_t size() const { return last - first + 1; }
  bool Contains(Day day) const { return first <= day && day <= last; }
  bool Contains(const Days& other) const { return first <= other.first && other.last <= last; }
  bool operator==(const Days&) const = default;
};

enum class Unit { kDay, kWeek, kMonth };

// 20261107, 2026W45 and 202611, or 2026-11-07, 2026-W45 and 2026-11.
enum class Spelling { kCompact, kDashed };

// The day, the week from Monday to Sunday, or the month that `day` is in.
Days Around(Day day, Unit unit);

// The first day of the unit that is `count` later than the one that `day` is in.
Day StartAfter(Day day, Unit unit, std::int64_t count);

// Names the unit that `day` is in. A week belongs to the year of its Thursday.
void AppendLabel(std::string& text, Day day, Unit unit, Spelling spelling);
std::string Label(Day day, Unit unit = Unit::kDay, Spelling spelling = Spelling::kDashed);

// The first day of what a label names, in either spelling. Empty if there is no such day, week or
// month.
std::optional<Day> ParseLabel(std::string_view text, Unit unit);

// Empty unless the day exists, and lies between kFirstDay and kLastDay.
std::optional<Day> MakeDay(std::int64_t year, std::int64_t month, std::int64_t day);

}  // namespace footfall::calendar
