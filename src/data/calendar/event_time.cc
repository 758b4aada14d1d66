#include "data/calendar/event_time.h"

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "data/calendar/digits.h"

namespace footfall::calendar {
namespace {

constexpr std::int64_t kMinuteMs = 60'000;
constexpr std::int64_t kDayMs = kMinuteMs * 60 * 24;

// No day starts within a second, so a fraction only has to be well formed.
bool SkipFraction(std::string_view& text) {
  if (!Take(text, '.')) return true;
  const std::size_t digits = CountLeadingDigits(text);
  text.remove_prefix(digits);
  return digits > 0;
}

std::optional<std::int64_t> ParseUnixTime(std::string_view text) {
  const std::size_t digits = CountLeadingDigits(text);
  if (digits == 13 && text.size() == digits) return TakeDigits(text, digits);
  if (digits != 9 && digits != 10) return std::nullopt;
  const std::optional<std::int64_t> seconds = TakeDigits(text, digits);
  if (!seconds || !SkipFraction(text) || !text.empty()) return std::nullopt;
  return *seconds * 1000;
}

// 2026-11-07T10:00, with any seconds.
std::optional<absl::CivilSecond> TakeLocalTime(std::string_view& text) {
  constexpr std::size_t kDateBytes = sizeof "2026-11-07" - 1;
  const std::optional<Day> day = ParseLabel(text.substr(0, kDateBytes), Unit::kDay);
  if (!day || text.size() < kDateBytes) return std::nullopt;
  text.remove_prefix(kDateBytes);
  if (!Take(text, 'T') && !Take(text, 't') && !Take(text, ' ')) return std::nullopt;

  const auto hour = TakeDigits(text, 2);
  const auto minute = Take(text, ':') ? TakeDigits(text, 2) : std::nullopt;
  const bool has_seconds = Take(text, ':');
  const auto second = has_seconds ? TakeDigits(text, 2) : 0;
  if (!hour || !minute || !second || *hour > 23 || *minute > 59 || *second > 60) return {};
  if (has_seconds && !SkipFraction(text)) return std::nullopt;
  // A leap second belongs to the day that it ends.
  return absl::CivilSecond(*day) + (*hour * 60 + *minute) * 60 +
         std::min<std::int64_t>(*second, 59);
}

// Z, +08:00, +0800 or +08.
std::optional<std::int64_t> ParseOffsetMs(std::string_view text) {
  if (text == "Z" || text == "z") return 0;
  const bool is_west = Take(text, '-');
  if (!is_west && !Take(text, '+')) return std::nullopt;
  const auto hours = TakeDigits(text, 2);
  const auto minutes = Take(text, ':') || !text.empty() ? TakeDigits(text, 2) : 0;
  if (!hours || !minutes || *hours > 23 || *minutes > 59 || !text.empty()) return std::nullopt;
  return (*hours * 60 + *minutes) * (is_west ? -kMinuteMs : kMinuteMs);
}

std::optional<std::int64_t> ParseInstant(std::string_view text, const Zone& zone) {
  if (const auto time_ms = ParseUnixTime(text)) return time_ms;
  const std::optional<absl::CivilSecond> local = TakeLocalTime(text);
  if (!local) return std::nullopt;
  if (text.empty()) return zone.TimeOf(*local);
  const std::optional<std::int64_t> offset_ms = ParseOffsetMs(text);
  if (!offset_ms) return std::nullopt;
  return (*local - absl::CivilSecond(kFirstDay)) * 1000 - *offset_ms;
}

}  // namespace

absl::StatusOr<EventTime> ParseEventTime(std::string_view text, const Zone& zone,
                                         std::int64_t now_ms) {
  if (const auto time_ms = text == "*" ? now_ms : ParseInstant(text, zone)) {
    const Day day = zone.DayAt(*time_ms);
    if (day >= kFirstDay) return EventTime{day, *time_ms > now_ms + kDayMs};
  } else if (const std::optional<Day> day = ParseLabel(text, Unit::kDay)) {
    return EventTime{*day, *day > zone.DayAt(now_ms) + 1};
  }
  return Error(
      "invalid time {}; expected * for now, a date such as 2026-11-07, a time such as "
      "2026-11-07T10:00:00+08:00, Unix seconds such as 1794016800, or Unix milliseconds",
      Quoted(text));
}

}  // namespace footfall::calendar
