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

// From here on, text is in upper case.

std::optional<Days> ParseNamed(std::string_view text, Day today) {
  for (const auto& [name, unit, offset] : kRelativeNames) {
    if (text == name) return Around(StartAfter(today, unit, offset), unit);
  }
  for (const Unit unit : {Unit::kDay, Unit::kWeek, Unit::kMonth}) {
    if (const std::optional<Day> day = ParseLabel(text, unit)) return Around(*day, unit);
  }
  const auto year = TakeDigits(text, 4);
  if (!year || !text.empty()) return std::nullopt;
  return Days{Day(*year, 1, 1), Day(*year, 12, 31)};
}

std::optional<Days> ParseWindow(std::string_view text, Day today) {
  constexpr std::size_t kMaxDigits = 9;
  const auto count = TakeDigits(text, std::min(CountLeadingDigits(text), kMaxDigits));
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

absl::StatusOr<Days> ParsePeriod(std::string_view text, Day today) {
  constexpr std::size_t kLongerThanAny = 64;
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
