#include "data/calendar/policy.h"

namespace footfall::calendar {

std::optional<Day> Policy::DayOfExpiry(Day day, Unit unit) const {
  const std::optional<int> keep = unit == Unit::kDay    ? keep_days
                                  : unit == Unit::kWeek ? keep_weeks
                                                        : keep_months;
  if (!keep) return std::nullopt;
  return StartAfter(day, unit, *keep + 1);
}

bool Policy::Keeps(Day day, Unit unit, Day today) const {
  const std::optional<Day> expiry = DayOfExpiry(day, unit);
  return expiry ? today < *expiry : unit == Unit::kDay;
}

}  // namespace footfall::calendar
