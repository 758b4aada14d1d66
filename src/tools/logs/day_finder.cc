#include "tools/logs/day_finder.h"

#include "tools/logs/timestamp.h"
#include "tools/logs/words.h"

namespace footfall::importer {

absl::StatusOr<calendar::Day> DayFinder::Find(std::string_view text) {
  if (IsInLatestMinute(text)) return *latest_day_;
  const absl::StatusOr<Timestamp> time = ParseTimestamp(text, date_format_);
  if (!time.ok()) return time.status();
  const calendar::Day day = time->DayIn(zone_, written_in_);
  if (!calendar::Days{calendar::kFirstDay, calendar::kLastDay}.Contains(day)) {
    return Error("{} is outside the years 1970 to 9999", Quoted(text));
  }
  assumed_zone_ |= time->second_of_day && !time->offset_seconds;
  latest_day_ = day;
  minute_ms_ = time->TimeMs(written_in_);
  if (minute_ms_)
    *minute_ms_ -= *minute_ms_ % calendar::UsualLengthMs(calendar::Resolution::kMinute);
  latest_text_ = text;
  seconds_at_ = text.size() - time->bytes_from_seconds;
  return day;
}

bool DayFinder::IsInLatestMinute(std::string_view text) const {
  const std::string_view latest = latest_text_;
  if (!latest_day_ || text.size() != latest.size()) return false;
  if (seconds_at_ == text.size()) return text == latest;
  return text.starts_with(latest.substr(0, seconds_at_)) && IsDigit(text[seconds_at_]) &&
         text[seconds_at_] < '6' && IsDigit(text[seconds_at_ + 1]) &&
         text.ends_with(latest.substr(seconds_at_ + 2));
}

}  // namespace footfall::importer
