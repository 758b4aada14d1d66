#include "data/calendar/day.h"

#include "data/calendar/digits.h"

namespace footfall::calendar {
namespace {

constexpr std::int64_t kDaysPerWeek = 7;
constexpr std::int64_t kMondayToThursday = 3;

Day MondayOf(Day day) { return day - static_cast<int>(absl::GetWeekday(day)); }

void AppendTwoDigits(std::string& text, std::int64_t number) {
  text += static_cast<char>('0' + number / 10 % 10);
  text += static_cast<char>('0' + number % 10);
}

// The fourth of January is always in the first week.
std::optional<Day> MakeWeek(std::int64_t year, std::int64_t week) {
  const std::optional<Day> fourth = MakeDay(year, 1, 4);
  if (!fourth) return std::nullopt;
  const Day monday = MondayOf(*fourth) + (week - 1) * kDaysPerWeek;
  if ((monday + kMondayToThursday).year() != year) return std::nullopt;
  return monday;
}

}  // namespace

Days Around(Day day, Unit unit) { return {StartAfter(day, unit, 0), StartAfter(day, unit, 1) - 1}; }

Day StartAfter(Day day, Unit unit, std::int64_t count) {
  if (unit == Unit::kDay) return day + count;
  if (unit == Unit::kWeek) return MondayOf(day) + count * kDaysPerWeek;
  return Day(absl::CivilMonth(day) + count);
}

void AppendLabel(std::string& text, Day day, Unit unit, Spelling spelling) {
  if (unit == Unit::kWeek) day = MondayOf(day) + kMondayToThursday;
  AppendTwoDigits(text, day.year() / 100);
  AppendTwoDigits(text, day.year());
  if (spelling == Spelling::kDashed) text += '-';
  if (unit == Unit::kWeek) {
    text += 'W';
    return AppendTwoDigits(text, (absl::GetYearDay(day) - 1) / kDaysPerWeek + 1);
  }
  AppendTwoDigits(text, day.month());
  if (unit == Unit::kMonth) return;
  if (spelling == Spelling::kDashed) text += '-';
  AppendTwoDigits(text, day.day());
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
  const Day made(year, month, day);  // It would turn 30 February into a day of March.
  if (made.month() != month || made.day() != day) return std::nullopt;
  if (!Days{kFirstDay, kLastDay}.Contains(made)) return std::nullopt;
  return made;
}

}  // namespace footfall::calendar
