#include "data/calendar/day.h"

#include <array>
#include <ostream>

#include "data/calendar/digits.h"

namespace footfall::calendar {
namespace {

constexpr std::int64_t kDaysPerWeek = 7;
constexpr std::int64_t kMondayToThursday = 3;

Day MondayOf(Day day) {
  return day - (std::chrono::weekday(std::chrono::sys_days(std::chrono::days(day.number())))
                    .iso_encoding() -
                1);
}

constexpr int YearOf(Day day) { return static_cast<int>(day.date().year()); }

void PutTwoDigits(char*& out, unsigned number) {
  *out++ = static_cast<char>('0' + number / 10 % 10);
  *out++ = static_cast<char>('0' + number % 10);
}

// The fourth of January is always in the first week.
std::optional<Day> MakeWeek(std::int64_t year, std::int64_t week) {
  const std::optional<Day> fourth = MakeDay(year, 1, 4);
  if (!fourth) return std::nullopt;
  const Day monday = MondayOf(*fourth) + (week - 1) * kDaysPerWeek;
  if (YearOf(monday + kMondayToThursday) != year) return std::nullopt;
  return monday;
}

}  // namespace

Days Around(Day day, Unit unit) { return {StartAfter(day, unit, 0), StartAfter(day, unit, 1) - 1}; }

Day StartAfter(Day day, Unit unit, std::int64_t count) {
  if (unit == Unit::kDay) return day + count;
  if (unit == Unit::kWeek) return MondayOf(day) + count * kDaysPerWeek;
  const std::chrono::year_month_day date = day.date();
  return Day(static_cast<int>(date.year()), static_cast<unsigned>(date.month()) + count);
}

void AppendLabel(std::string& text, Day day, Unit unit, Spelling spelling) {
  if (unit == Unit::kWeek) day = MondayOf(day) + kMondayToThursday;
  const std::chrono::year_month_day date = day.date();
  const int year = static_cast<int>(date.year());
  std::array<char, sizeof "2026-11-07"> label{};
  char* out = label.data();
  PutTwoDigits(out, year / 100);
  PutTwoDigits(out, year);
  if (spelling == Spelling::kDashed) *out++ = '-';
  if (unit == Unit::kWeek) {
    *out++ = 'W';
    PutTwoDigits(out, static_cast<unsigned>((day - Day(year)) / kDaysPerWeek + 1));
  } else {
    PutTwoDigits(out, static_cast<unsigned>(date.month()));
  }
  if (unit == Unit::kDay) {
    if (spelling == Spelling::kDashed) *out++ = '-';
    PutTwoDigits(out, static_cast<unsigned>(date.day()));
  }
  text.append(label.data(), out - label.data());
}

std::string Label(Day day, Unit unit, Spelling spelling) {
  std::string text;
  AppendLabel(text, day, unit, spelling);
  return text;
}

std::optional<Day> ParseLabel(std::string_view text, Unit unit) {
  const auto year = TakeDigits(text, 4);
  const bool dashed = Take(text, '-');
  if (!year || (unit == Unit::kWeek && !Take(text, 'W'))) return std::nullopt;
  const auto number = TakeDigits(text, 2);
  if (!number || (unit == Unit::kDay && dashed && !Take(text, '-'))) return std::nullopt;
  const auto day = unit == Unit::kDay ? TakeDigits(text, 2) : 1;
  if (!day || !text.empty()) return std::nullopt;
  return unit == Unit::kWeek ? MakeWeek(*year, *number) : MakeDay(*year, *number, *day);
}

std::optional<Day> MakeDay(std::int64_t year, std::int64_t month, std::int64_t day) {
  constexpr std::int64_t kDaysOfEveryMonth = 28;
  if (year < YearOf(kFirstDay) || year > YearOf(kLastDay) || month < 1 || month > 12 || day < 1)
    return std::nullopt;
  if (day > kDaysOfEveryMonth && day > Day(year, month + 1) - Day(year, month)) return std::nullopt;
  return Day(year, month, day);
}

std::ostream& operator<<(std::ostream& out, Day day) { return out << Label(day); }

}  // namespace footfall::calendar
