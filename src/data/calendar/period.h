// The periods that commands take, in any letter case:
//
//   2026-11-07, 2026-W45, 2026-11, 2026-Q4, 2026   a day, ISO week, month, quarter or year; dashes
//                                                  are optional
//   today, yesterday, and this- or last- before week, month, quarter or year
//   7d, 7d@yesterday, 30d@2026-11-07         the days that end today, or on that day
//   A..B                                     from the first day of A to the last of B
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/status.h"
#include "data/calendar/day.h"
#include "data/calendar/zone.h"

namespace footfall::calendar {

inline constexpr std::int64_t kMaxPeriodDays = 3'660;

// Accepts untrusted text. The error shows it, and valid examples.
absl::StatusOr<Days> ParsePeriod(std::string_view text, Day today);
// Whether it has that form, even if it is too long or ends before it starts.
bool IsPeriod(std::string_view text);

// 5m or 24h: the minutes or hours that end with the present one.
struct Recent {
  Resolution resolution;
  std::int64_t count;
};
std::optional<Recent> ParseRecent(std::string_view text);

}  // namespace footfall::calendar
