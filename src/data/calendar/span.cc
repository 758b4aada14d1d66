#include "data/calendar/span.h"

namespace footfall::calendar {
namespace {

constexpr std::string_view kAllTimeSuffix = ":all";

constexpr Day kFirstMonday(1969, 12, 29);
constexpr int kFirstYear = 1970;

constexpr std::string_view MarkerOf(Unit unit) {
  return unit == Unit::kDay ? ":" : (unit == Unit::kWeek ? ":week:" : ":month:");
}

std::optional<SplitName> SplitAtLabel(std::string_view name, Unit unit, std::size_t label_bytes) {
  const std::size_t suffix_bytes = MarkerOf(unit).size() + label_bytes;
  if (name.size() <= suffix_bytes || name[name.size() - label_bytes - 1] != ':') return {};
  const std::string_view prefix = name.substr(0, name.size() - suffix_bytes);
  if (!name.substr(prefix.size()).starts_with(MarkerOf(unit))) return {};
  const std::optional<Day> day = ParseLabel(name.substr(name.size() - label_bytes), unit);
  if (!day) return {};
  const bool is_dashed = label_bytes == sizeof "2026-11-07" - 1;
  return SplitName{prefix, {unit, *day}, is_dashed ? Spelling::kDashed : Spelling::kCompact};
}

}  // namespace

int Span::number() const {
  if (!unit) return kAllTimeNumber;
  if (unit == Unit::kDay) return day.number();
  if (unit == Unit::kWeek) return kFirstWeekNumber + static_cast<int>(day - kFirstMonday) / 7;
  const std::chrono::year_month_day date = day.date();
  return kFirstMonthNumber + (static_cast<int>(date.year()) - kFirstYear) * 12 +
         static_cast<int>(static_cast<unsigned>(date.month())) - 1;
}

Span Span::FromNumber(int number) {
  if (number < kFirstWeekNumber) return {Unit::kDay, Day::FromNumber(number)};
  if (number < kFirstMonthNumber)
    return {Unit::kWeek, StartAfter(kFirstMonday, Unit::kWeek, number - kFirstWeekNumber)};
  if (number < kAllTimeNumber)
    return {Unit::kMonth, Day(kFirstYear, 1 + number - kFirstMonthNumber)};
  return kAllTime;
}

void AppendSuffix(std::string& name, Span span, Spelling spelling) {
  name += span.unit ? MarkerOf(*span.unit) : kAllTimeSuffix;
  if (!span.unit) return;
  AppendLabel(name, span.day, *span.unit, span.is_day() ? spelling : Spelling::kCompact);
}

std::optional<SplitName> SplitKeyName(std::string_view name) {
  if (auto split = SplitAtLabel(name, Unit::kDay, sizeof "20261107" - 1)) return split;
  if (auto split = SplitAtLabel(name, Unit::kDay, sizeof "2026-11-07" - 1)) return split;
  if (auto split = SplitAtLabel(name, Unit::kWeek, sizeof "2026W45" - 1)) return split;
  if (auto split = SplitAtLabel(name, Unit::kMonth, sizeof "202611" - 1)) return split;
  if (name.size() <= kAllTimeSuffix.size() || !name.ends_with(kAllTimeSuffix)) return {};
  return SplitName{name.substr(0, name.size() - kAllTimeSuffix.size()), kAllTime};
}

}  // namespace footfall::calendar
