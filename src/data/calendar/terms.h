#pragma once

#include <string>

#include <fmt/core.h>

#include "data/calendar/policy.h"

namespace footfall::calendar {

// What an importer must know of a policy to divide lines into days, hours and minutes, such as
// "Asia/Shanghai 48 0", and then "high" for that precision. It sends this along, so that the server
// can tell if the policy has changed.
inline std::string CalendarTerms(const Policy& policy) {
  return fmt::format("{} {} {}{}", policy.zone.name(), policy.keep_hours.value_or(0),
                     policy.keep_minutes.value_or(0), policy.has_high_precision ? " high" : "");
}

}  // namespace footfall::calendar
