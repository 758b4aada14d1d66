#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <absl/time/time.h>

#include "base/status.h"
#include "data/calendar/day.h"

namespace footfall::calendar {

// An *interval* is an hour or a minute.
enum class Resolution { kHour, kMinute };
inline constexpr Resolution kResolutions[] = {Resolution::kHour, Resolution::kMinute};

constexpr std::int64_t UsualLengthMs(Resolution resolution) {
  return resolution == Resolution::kHour ? 3'600'000 : 60'000;
}

// A time zone of the IANA database. Times are Unix times in milliseconds.
class Zone {
 public:
  // UTC.
  Zone() = default;

  // Accepts an untrusted name. The error shows it, and a valid example.
  static absl::StatusOr<Zone> Load(std::string_view name);

  const std::string& name() const { return name_; }

  Day DayAt(std::int64_t time_ms) const;

  // When the zone's clocks first show that time, or jump over it.
  std::int64_t TimeOf(absl::CivilSecond local) const;
  std::int64_t StartOf(Day day) const { return TimeOf(day.midnight()); }

  // An interval starts when the zone's clocks show a full hour or minute, and when they are set. So
  // an hour that the clocks repeat is two intervals.
  std::int64_t StartOfInterval(std::int64_t time_ms, Resolution resolution) const;
  std::int64_t EndOfInterval(std::int64_t start_ms, Resolution resolution) const;
  // 2026-11-07T10:00+08:00.
  std::string LabelOf(std::int64_t time_ms) const;

  bool operator==(const Zone& other) const { return name_ == other.name_; }

 private:
  Zone(std::string name, absl::TimeZone rules) : name_(std::move(name)), rules_(rules) {}

  std::int64_t OffsetMs(std::int64_t time_ms) const;

  std::string name_ = "UTC";
  absl::TimeZone rules_;
};

}  // namespace footfall::calendar
