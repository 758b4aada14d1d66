#include "data/calendar/event_time.h"

#include <optional>

#include "base/text.h"
#include "data/calendar/digits.h"
#include "data/calendar/time_of_day.h"

namespace footfall::calendar {
namespace {

constexpr std::int64_t kDayMs = 86'400'000;

// 2026-11-07T10:00, with any seconds.
std::optional<absl::CivilSecond> TakeLocalTime(std::string_view& text) {
  constexpr std::size_t kDateBytes = sizeof "2026-11-07" - 1;
  const std::optional<Day> day = ParseLabel(text.substr(0, kDateBytes), Unit::kDay);
  if (!day || text.size() < kDateBytes) return std::nullopt;
  text.remove_prefix(kDateBytes);
  if (!Take(text, 'T') && !Take(text, 't') && !Take(text, ' ')) return std::nullopt;
  const std::optional<TimeOfDay> time = TakeTimeOfDay(text, Strictness::kStrict);
  if (!time) return std::nullopt;
  return day->midnight() + time->seconds;
}

std::optional<std::int64_t> ParseInstant(std::string_view text, const Zone& zone) {
  if (const auto time_ms = ParseUnixTime(text)) return time_ms;
  const std::optional<absl::CivilSecond> local = TakeLocalTime(text);
  if (!local) return std::nullopt;
  if (text.empty()) return zone.TimeOf(*local);
  const auto offset_seconds =
      Take(text, 'Z') || Take(text, 'z') ? 0 : TakeUtcOffset(text, Strictness::kStrict);
  if (!offset_seconds || !text.empty()) return std::nullopt;
  return (*local - kFirstDay.midnight() - *offset_seconds) * 1000;
}

}  // namespace

std::optional<std::int64_t> ParseUnixTime(std::string_view text) {
  const std::size_t digits = CountLeadingDigits(text);
  if (digits == 13 && text.size() == digits) return TakeDigits(text, digits);
  if (digits != 9 && digits != 10) return std::nullopt;
  const std::optional<std::int64_t> seconds = TakeDigits(text, digits);
  SkipFraction(text, Strictness::kStrict);
  if (!seconds || !text.empty()) return std::nullopt;
  return *seconds * 1000;
}

absl::StatusOr<EventTime> ParseEventTime(std::string_view text, const Zone& zone,
                                         std::int64_t now_ms) {
  constexpr std::int64_t kYear2000Ms = Day(2000).number() * kDayMs;
  if (ParseUnixTime(text).value_or(kYear2000Ms) < kYear2000Ms) {
    return Error(
        "invalid time {}, which as a Unix time is before 2000; if it is a visitor, put a time such "
        "as * before it",
        Quoted(text));
  }
  if (const auto time_ms = text == "*" ? now_ms : ParseInstant(text, zone)) {
    const Day day = zone.DayAt(*time_ms);
    if (day >= kFirstDay) return EventTime{day, *time_ms > now_ms + kDayMs, time_ms};
  } else if (const std::optional<Day> day = ParseLabel(text, Unit::kDay)) {
    return EventTime{*day, *day > zone.DayAt(now_ms) + 1};
  }
  return Error(
      "invalid time {}; expected * for now, a date such as 2026-11-07, a time such as "
      "2026-11-07T10:00:00+08:00, Unix seconds such as 1794016800, or Unix milliseconds",
      Quoted(text));
}

}  // namespace footfall::calendar
