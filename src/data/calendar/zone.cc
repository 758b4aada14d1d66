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

}  // namespace footfall::calendar
