#include "data/series/trend.h"

#include <algorithm>

namespace footfall::series {
namespace {

// `days` are those of the `whole` day, week or month that were read.
TrendStep::Status StatusOf(const Reading& reading, Days days, Days whole, Day today) {
  using enum TrendStep::Status;
  const std::vector<Days> expired = reading.ExpiredDays();
  if (!expired.empty())
    return reading.visitors.found() && expired.front() != days ? kPartial : kExpired;
  if (!reading.visitors.found()) return days.first > today ? kFuture : kMissing;
  const Day last_due = std::min(whole.last, today - 1);
  return reading.MissingDays({whole.first, last_due}).empty() ? kOk : kPartial;
}

}  // namespace

std::string_view NameOf(TrendStep::Status status) {
  constexpr std::string_view kNames[] = {"ok", "partial", "missing", "expired", "future"};
  return kNames[static_cast<int>(status)];
}

std::optional<Failure> ReadTrend(const Reader& reader, const Query& query, Days days, Unit unit,
                                 std::vector<TrendStep>& steps) {
  for (Day day = days.first; day <= days.last; day = StartAfter(day, unit, 1)) {
    const Days whole = Around(day, unit);
    const Period period{{day, std::min(whole.last, days.last)}};
    Reading reading;
    if (auto failure = reader.Read(query, period, Reader::Detail::kStep, reading)) return failure;
    TrendStep step{day, StatusOf(reading, period.days, whole, query.today)};
    if (step.status == TrendStep::Status::kOk || step.status == TrendStep::Status::kPartial) {
      step.visitors = reading.visitors.Count();
      step.views = reading.views.total();
    }
    steps.push_back(step);
  }
  return std::nullopt;
}

}  // namespace footfall::series
