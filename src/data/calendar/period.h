// The periods that commands take, in any letter case:
//
//   2026-11-07, 2026-W45, 2026-11, 2026      a day, ISO week, month or year; dashes are optional
//   today, yesterday, this-week, last-week, this-month, last-month
//   7d, 7d@yesterday, 30d@2026-11-07         the days that end today, or on that day
//   A..B                                     from the first day of A to the last of B
#pragma once

#include <cstdint>
#include <string_view>

#include "base/status.h"
#include "data/calendar/day.h"

namespace footfall::calendar {

inline constexpr std::int64_t kMaxPeriodDays = 3'660;

// Accepts untrusted text. The error shows it, and valid examples.
absl::StatusOr<Days> ParsePeriod(std::string_view text, Day today);

}  // namespace footfall::calendar
