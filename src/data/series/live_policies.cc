#include "data/series/live_policies.h"

#include <string>

#include "data/calendar/span.h"
#include "data/series/stored_fine.h"

namespace footfall::series {

LocalDay::LocalDay(const calendar::Policy& policy, calendar::Day day_in)
    : start_ms(policy.zone.StartOf(day_in)), end_ms(policy.zone.StartOf(day_in + 1)), day(day_in) {
  std::string text;
  AppendSuffix(text, {calendar::Unit::kDay, day}, policy.day_format);
  suffix_bytes = text.copy(suffix.data(), suffix.size());
  const fmt::format_int number(day.number());
  for (const std::string_view part : NameOfDetail(KindOfFine(policy.day_format), number, ""))
    fine_prefix_bytes += part.copy(&fine_prefix[fine_prefix_bytes], part.size());
}

void PolicyView::Reload() {
  // In this order, a change between the two lines costs one more reload and is never missed.
  version_ = live_.version();
  policies_ = live_.Get();
  todays_.assign(policies_->all().size() + 1, {});
  latest_ = {};
}

void PolicyView::RenewToday(std::size_t index, std::int64_t now_ms) {
  const calendar::Policy& policy = policies_->At(index);
  todays_[index] = {policy, policy.zone.DayAt(now_ms)};
}

[[gnu::noinline]] const LocalDay* PolicyView::FindKeptDay(std::size_t index, std::string_view time,
                                                          std::int64_t now_ms) {
  const calendar::Policy& policy = policies_->At(index);
  const calendar::Day today = todays_[index].day;
  const auto event = calendar::ParseEventTime(time, policy.zone, now_ms);
  if (!event.ok() || event->is_far_ahead || event->day > today ||
      !policy.Keeps(event->day, calendar::Unit::kDay, today))
    return nullptr;
  if (latest_.index != index || latest_.day.day != event->day) latest_.day = {policy, event->day};
  latest_.index = index;
  latest_.today = today;
  latest_.time = time;
  return &latest_.day;
}

}  // namespace footfall::series
