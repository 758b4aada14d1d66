#include "data/series/live_policies.h"

#include <string>

#include "data/calendar/span.h"

namespace footfall::series {

void PolicyView::Reload() {
  // In this order, a change between the two lines costs one more reload and is never missed.
  version_ = live_.version();
  policies_ = live_.Get();
  todays_.assign(policies_->all().size() + 1, {});
}

void PolicyView::RenewToday(std::size_t index, std::int64_t now_ms) {
  const calendar::Policy& policy = policies_->At(index);
  const calendar::Day day = policy.zone.DayAt(now_ms);
  Today& today = todays_[index] = {policy.zone.StartOf(day), policy.zone.StartOf(day + 1), day};
  std::string suffix;
  AppendSuffix(suffix, {calendar::Unit::kDay, day}, policy.day_format);
  today.suffix_bytes = suffix.copy(today.suffix.data(), today.suffix.size());
}

}  // namespace footfall::series
