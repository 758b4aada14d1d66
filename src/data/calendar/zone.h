#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include <absl/time/time.h>

#include "base/status.h"
#include "data/calendar/day.h"

namespace footfall::calendar {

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

  bool operator==(const Zone& other) const { return name_ == other.name_; }

 private:
  Zone(std::string name, absl::TimeZone rules) : name_(std::move(name)), rules_(rules) {}

  std::string name_ = "UTC";
  absl::TimeZone rules_;
};

}  // namespace footfall::calendar
