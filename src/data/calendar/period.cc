#include "data/calendar/period.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/text.h"
#include "data/calendar/digits.h"

namespace footfall::calendar {
namespace {

struct RelativeName {
  std::string_view name;
  Unit unit;
  int offset;
};

constexpr RelativeName kRelativeNames[] = {
    {"TODAY", Unit::kDay, 0},        {"YESTERDAY", Unit::kDay, -1},
    {"THIS-WEEK", Unit::kWeek, 0},   {"LAST-WEEK", Unit::kWeek, -1},
    {"THIS-MONTH", Unit::kMonth, 0}, {"LAST-MONTH", Unit::kMonth, -1},
};

struct RelativeMonths {
  std::string_view name;
  int months;
  int offset;
};

constexpr RelativeMonths kRelativeMonths[] = {
    {"THIS-QUARTER", 3, 0}, {"LAST-QUARTER", 3, -1}, {"THIS-YEAR", 12, 0}, {"LAST-YEAR", 12, -1}};

// The part of the year with that index, of parts of that many months. The index may lie outside it.
Days PartOfYear(std::int64_t year, std::int64_t months, std::int64_t index) {
  return {Day(year, 1 + index * months), Day(year, 1 + (index + 1) * months) - 1};
}

constexpr std::size_t kMaxCountDigits = 9;
constexpr std::size_t kLongerThanAny = 64;

// From here on, text is in upper case.

std::optional<Days> ParseNamed(std::string_view text, Day today) {
  for (const auto& [name, unit, offset] : kRelativeNames) {
    if (text == name) return Around(StartAfter(today, unit, offset), unit);
  }
  for (const Unit unit : {Unit::kDay, Unit::kWeek, Unit::kMonth}) {
    if (const std::optional<Day> day = ParseLabel(text, unit)) return Around(*day, unit);
  }
  for (const auto& [name, months, offset] : kRelativeMonths) {
    if (text != name) continue;
    const int month = static_cast<int>(static_cast<unsigned>(today.date().month())) - 1;
    return PartOfYear(static_cast<int>(today.date().year()), months, month / months + offset);
  }
  const auto year = TakeDigits(text, 4);
  if (!year) return std::nullopt;
  if (text.empty()) return PartOfYear(*year, 12, 0);
  Take(text, '-');
  const std::int64_t quarter = Take(text, 'Q') ? TakeDigits(text, 1).value_or(0) : 0;
  if (quarter < 1 || quarter > 4 || !text.empty()) return std::nullopt;
  return PartOfYear(*year, 3, quarter - 1);
}

std::optional<Days> ParseWindow(std::string_view text, Day today) {
  const auto count = TakeDigits(text, std::min(CountLeadingDigits(text), kMaxCountDigits));
  if (!count || *count == 0 || !Take(text, 'D')) return std::nullopt;
  std::optional<Days> end = Days{today, today};
  if (!text.empty()) end = Take(text, '@') ? ParseNamed(text, today) : std::nullopt;
  if (!end || end->size() != 1) return std::nullopt;
  return Days{end->last - (*count - 1), end->last};
}

std::optional<Days> ParseSingle(std::string_view text, Day today) {
  const std::optional<Days> window = ParseWindow(text, today);
  return window ? window : ParseNamed(text, today);
}

// The result may be backwards.
std::optional<Days> ParseRange(std::string_view text, Day today) {
  const std::size_t dots = text.find("..");
  const std::optional<Days> start = ParseSingle(text.substr(0, dots), today);
  if (!start || dots == std::string_view::npos) return start;
  const std::optional<Days> end = ParseSingle(text.substr(dots + 2), today);
  if (!end) return std::nullopt;
  return Days{start->first, end->last};
}

}  // namespace

bool IsPeriod(std::string_view text) {
  if (text.size() >= kLongerThanAny || text.find(':') != text.npos)
    return false;  // As most series.
  return ParseRange(ToUpper(text), Day(2026)).has_value();
}

std::optional<Recent> ParseRecent(std::string_view text) {
  const auto count = TakeDigits(text, std::min(CountLeadingDigits(text), kMaxCountDigits));
  if (!count || *count == 0 || text.size() != 1) return std::nullopt;
  if (ToUpper(text.front()) == 'H') return Recent{Resolution::kHour, *count};
  if (ToUpper(text.front()) == 'M') return Recent{Resolution::kMinute, *count};
  return std::nullopt;
}

absl::StatusOr<Days> ParsePeriod(std::string_view text, Day today) {
  const std::optional<Days> days = ParseRange(ToUpper(text.substr(0, kLongerThanAny)), today);
  if (!days) {
    return Error(
        "invalid period {}; expected one such as today, last-week, 2026-11-07, 2026-W45, 2026-11, "
        "2026, 7d, 30d@yesterday or 2026-11-01..2026-11-07",
        Quoted(text));
  }
  if (days->last < days->first) {
    return Error("period {} ends before it starts; expected one such as 2026-11-01..2026-11-07",
                 Quoted(text));
  }
  if (days->size() > kMaxPeriodDays) {
    return Error("period {} has {} days; expected at most {}, as in {}d", Quoted(text),
                 days->size(), kMaxPeriodDays, kMaxPeriodDays);
  }
  if (!Days{kFirstDay, kLastDay}.Contains(*days)) {
    return Error("period {} is not within 1970 to 9999; expected one such as 2026-11",
                 Quoted(text));
  }
  return *days;
}

}  // namespace footfall::calendar
