#include "data/reports/trend.h"

#include <algorithm>
#include <utility>

namespace footfall::series {

std::string_view NameOf(TrendStep::Status status) {
  constexpr std::string_view kNames[] = {"ok", "partial", "missing", "expired", "future"};
  return kNames[static_cast<int>(status)];
}

StepFacts StepFacts::Of(const Reading& reading, Days days, Days whole, Day today) {
  const std::vector<Days> expired = reading.ExpiredDays();
  const Days due{whole.first, std::min(whole.last, today - 1)};
  return {.has_key = reading.visitors.found(),
          .has_expired_day = !expired.empty(),
          .has_only_expired_days = !expired.empty() && expired.front() == days,
          .lacks_more = reading.is_partial() || !reading.MissingDays(due).empty(),
          .is_future = days.first > today};
}

TrendStep::Status StepFacts::status() const {
  using enum TrendStep::Status;
  if (has_expired_day) return has_key && !has_only_expired_days ? kPartial : kExpired;
  if (!has_key) return is_future ? kFuture : kMissing;
  return lacks_more ? kPartial : kOk;
}

TrendStep MakeStep(std::string label, const StepFacts& facts, const Reading& reading) {
  TrendStep step{std::move(label), facts.status()};
  if (step.status == TrendStep::Status::kOk || step.status == TrendStep::Status::kPartial) {
    step.visitors = reading.visitors.Count();
    step.views = reading.views.total();
  }
  return step;
}

std::optional<Failure> ReadTrend(const Reader& reader, const Query& query, Days days, Unit unit,
                                 Trend& trend) {
  for (Day day = days.first; day <= days.last; day = StartAfter(day, unit, 1)) {
    const Days whole = Around(day, unit);
    const Period period{{day, std::min(whole.last, days.last)}};
    Reading reading;
    if (auto failure = reader.Read(query, period, Reader::Detail::kStep, reading)) return failure;
    trend.push_back(MakeStep(Label(day, unit),
                             StepFacts::Of(reading, period.days, whole, query.today), reading));
  }
  return std::nullopt;
}

std::optional<Failure> ReadTrend(const Reader& reader, const Query& query,
                                 const Intervals& intervals, Trend& trend) {
  const calendar::Zone& zone = query.zone();
  for (Intervals one = intervals; one.start_ms < intervals.end_ms; one.start_ms = one.end_ms) {
    one.end_ms = zone.EndOfInterval(one.start_ms, one.resolution);
    Reading reading;
    if (auto failure = reader.Read(query, Period::Of(one, zone), Reader::Detail::kStep, reading))
      return failure;
    const bool is_future = one.start_ms > reader.database().context().now_ms;
    const StepFacts facts{
        .has_key = reading.visitors.found() && (!is_future || reading.views.total() > 0),
        .has_expired_day = !reading.ExpiredDays().empty(),
        .lacks_more = reading.is_partial(),
        .is_future = is_future};
    trend.push_back(MakeStep(zone.LabelOf(one.start_ms), facts, reading));
  }
  return std::nullopt;
}

}  // namespace footfall::series
