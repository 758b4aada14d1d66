#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/status.h"
#include "data/calendar/day.h"
#include "data/calendar/zone.h"

namespace footfall::importer {

// Finds the days of a file's times. Parsing a time costs as much as the rest of a line, so one that
// differs from the last only in its seconds is not parsed.
class DayFinder {
 public:
  // These are as in ParseTimestamp and Timestamp::DayIn.
  DayFinder(std::string date_format, calendar::Zone zone, calendar::Zone written_in)
      : date_format_(std::move(date_format)),
        zone_(std::move(zone)),
        written_in_(std::move(written_in)) {}

  absl::StatusOr<calendar::Day> Find(std::string_view text);
  // The start of the minute of the time last found, unless that was only a date.
  std::optional<std::int64_t> minute_ms() const { return minute_ms_; }

  const calendar::Zone& written_in() const { return written_in_; }
  // Whether any time had no offset, and was taken to be in that zone.
  bool assumed_zone() const { return assumed_zone_; }

 private:
  bool IsInLatestMinute(std::string_view text) const;

  std::string date_format_;
  calendar::Zone zone_;
  calendar::Zone written_in_;
  bool assumed_zone_ = false;

  std::optional<calendar::Day> latest_day_;
  std::optional<std::int64_t> minute_ms_;
  std::string latest_text_;
  std::size_t seconds_at_ = 0;  // In that text, or its size if it has none.
};

}  // namespace footfall::importer
