// Generates a site's page views from a model of its people. Each day brings newcomers, who keep
// their country and device, and come back ever less often.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "data/calendar/day.h"
#include "tools/demo/sites.h"

namespace footfall::demo {

struct PageView {
  bool operator==(const PageView&) const = default;

  int second;  // Since the start of the day.
  std::uint64_t person;
  std::string_view page;
  std::string_view source;  // Of the whole session.
  std::string_view country;
  std::string_view device;
};

// The views of a day that lasts `seconds`, in order of time, for a site that opened on `start`.
// They depend on the arguments alone, so any day can be made without those before it.
std::vector<PageView> GenerateDay(const Site& site, calendar::Day start, calendar::Day day,
                                  int seconds);

}  // namespace footfall::demo
