// The times that commands take:
//
//   *                           now
//   1794016800, 1794016800.25   Unix seconds, of 9 or 10 digits, from the year 2000 on
//   1794016800250               Unix milliseconds, of 13
//   2026-11-07T10:00:00+08:00   RFC 3339
//   2026-11-07 10:00            a date and time in the series' zone
//   2026-11-07, 20261107        a date
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/status.h"
#include "data/calendar/day.h"
#include "data/calendar/zone.h"

namespace footfall::calendar {

struct EventTime {
  Day day;
  bool is_far_ahead;  // By over 24 hours, or if it is only a date, after tomorrow.
  std::optional<std::int64_t> time_ms;  // Empty if it is only a date.
};

// In milliseconds. Empty if the text is of another form.
std::optional<std::int64_t> ParseUnixTime(std::string_view text);

// Accepts untrusted text. The error shows it, and valid examples.
absl::StatusOr<EventTime> ParseEventTime(std::string_view text, const Zone& zone,
                                         std::int64_t now_ms);

}  // namespace footfall::calendar
