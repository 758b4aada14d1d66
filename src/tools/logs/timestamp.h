// Times as logs, databases and spreadsheets spell them. docs/log-formats.md lists the spellings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "data/calendar/day.h"
#include "data/calendar/zone.h"

namespace footfall::importer {

struct Timestamp {
  calendar::Day date;
  std::optional<std::int64_t> second_of_day;
  std::optional<std::int64_t> offset_seconds;  // East of UTC.
  // From the clock's two digits of seconds to the end of the text, or 0 if it has none.
  std::size_t bytes_from_seconds = 0;

  // Its day in `zone`. A time without an offset is on the clocks of `written_in`, and a date
  // without a time is that day everywhere.
  calendar::Day DayIn(const calendar::Zone& zone, const calendar::Zone& written_in) const;
  // Its Unix time, if it has a time of day.
  std::optional<std::int64_t> TimeMs(const calendar::Zone& written_in) const;
};

// `date_format` is empty or strptime's, and need not cover the time of day. Fails with
// kFailedPrecondition if the text could be either of two dates.
absl::StatusOr<Timestamp> ParseTimestamp(std::string_view text, const std::string& date_format);

// Fails unless the format gives a year, a month and a day.
absl::Status CheckDateFormat(const std::string& date_format);

}  // namespace footfall::importer
