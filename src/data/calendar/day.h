// Days, ISO weeks and months. None of this depends on a time zone.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include <absl/time/civil_time.h>

namespace footfall::calendar {

// A date, held as the number of days since 1970-01-01.
class Day {
 public:
  constexpr Day() = default;
  // A month or a day that is too large carries over.
  constexpr explicit Day(std::int64_t year, std::int64_t month = 1, std::int64_t day = 1) {
    using namespace std::chrono;  // NOLINT(google-build-using-namespace)
    const year_month start =
        std::chrono::year(static_cast<int>(year)) / January + months(month - 1);
    const sys_days first_of_month = start / 1;
    number_ = static_cast<int>(first_of_month.time_since_epoch().count() + day - 1);
  }
  static constexpr Day FromNumber(std::int64_t number) { return Day() + number; }

  constexpr int number() const { return number_; }
  constexpr std::chrono::year_month_day date() const {
    return std::chrono::sys_days(std::chrono::days(number_));
  }
  absl::CivilSecond midnight() const { return absl::CivilDay(1970) + number_; }

  constexpr Day& operator+=(std::int64_t days) {
    number_ += static_cast<int>(days);
    return *this;
  }
  constexpr Day& operator++() { return *this += 1; }
  friend constexpr Day operator+(Day day, std::int64_t days) { return day += days; }
  friend constexpr Day operator-(Day day, std::int64_t days) { return day += -days; }
  friend constexpr std::int64_t operator-(Day a, Day b) { return a.number_ - b.number_; }
  constexpr auto operator<=>(const Day&) const = default;

 private:
  int number_ = 0;
};

std::ostream& operator<<(std::ostream& out, Day day);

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
