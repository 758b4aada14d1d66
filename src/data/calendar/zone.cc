#include "data/calendar/zone.h"

#include <algorithm>

#include "base/text.h"
#include "data/calendar/digits.h"

namespace footfall::calendar {
namespace {

// Abseil opens any name as a file. The capital also rules out the database's own "localtime", with
// which days would differ from machine to machine.
bool IsZoneName(std::string_view name) {
  constexpr std::size_t kMaxBytes = 64;
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  return !name.empty() && name.size() <= kMaxBytes && is_capital(name.front()) &&
         std::ranges::all_of(name, [&](char c) {
           return is_capital(ToUpper(c)) || IsDigit(c) || c == '/' || c == '_' || c == '+' ||
                  c == '-';
         });
}

}  // namespace

absl::StatusOr<Zone> Zone::Load(std::string_view name) {
  absl::TimeZone rules;
  if (IsZoneName(name) && absl::LoadTimeZone(std::string{name}, &rules)) {
    return Zone(std::string{name}, rules);
  }
  constexpr char kExample[] = "Asia/Shanghai";
  return Error(R"(unknown time zone {}; expected a name such as "{}" or "UTC"{})", Quoted(name),
               kExample,
               absl::LoadTimeZone(kExample, &rules) ? "" : ", but tzdata is not installed");
}

Day Zone::DayAt(std::int64_t time_ms) const {
  return Day::FromNumber(absl::ToCivilDay(absl::FromUnixMillis(time_ms), rules_) -
                         absl::CivilDay(1970));
}

std::int64_t Zone::TimeOf(absl::CivilSecond local) const {
  return absl::ToUnixMillis(absl::FromCivil(local, rules_));
}

std::int64_t Zone::StartOfInterval(std::int64_t time_ms, Resolution resolution) const {
  constexpr std::int64_t kMinuteMs = UsualLengthMs(Resolution::kMinute);
  if (resolution == Resolution::kMinute) return time_ms - time_ms % kMinuteMs;
  const std::int64_t offset_ms = OffsetMs(time_ms);
  std::int64_t start_ms = time_ms - (time_ms + offset_ms) % UsualLengthMs(resolution);
  while (start_ms < time_ms && OffsetMs(start_ms) != offset_ms) start_ms += kMinuteMs;
  return start_ms;
}

std::int64_t Zone::EndOfInterval(std::int64_t start_ms, Resolution resolution) const {
  const std::int64_t length_ms = UsualLengthMs(resolution);
  if (resolution == Resolution::kMinute) return start_ms + length_ms;
  const std::int64_t full_hour_ms =
      start_ms - (start_ms + OffsetMs(start_ms)) % length_ms + length_ms;
  // The clocks may be set before then.
  std::int64_t end_ms = full_hour_ms;
  while (StartOfInterval(end_ms - 1, resolution) > start_ms)
    end_ms = StartOfInterval(end_ms - 1, resolution);
  return end_ms;
}

std::string Zone::LabelOf(std::int64_t time_ms) const {
  return absl::FormatTime("%Y-%m-%d%ET%H:%M%Ez", absl::FromUnixMillis(time_ms), rules_);
}

std::int64_t Zone::OffsetMs(std::int64_t time_ms) const {
  return rules_.At(absl::FromUnixMillis(time_ms)).offset * std::int64_t{1000};
}

}  // namespace footfall::calendar
