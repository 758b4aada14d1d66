#include "data/series/trend.h"

#include <algorithm>

namespace footfall::series {
namespace {

TrendStep::Status StatusOf(const Query& step, bool has_key) {
  using enum TrendStep::Status;
  const std::int64_t expired_days = std::ssize(step.ExpiredDays());
  if (expired_days > 0) return has_key && expired_days < step.days.size() ? kPartial : kExpired;
  if (has_key) return kOk;
  return step.days.first > step.today ? kFuture : kMissing;
}

}  // namespace

std::string_view NameOf(TrendStep::Status status) {
  constexpr std::string_view kNames[] = {"ok", "partial", "missing", "expired", "future"};
  return kNames[static_cast<int>(status)];
}

absl::StatusOr<std::vector<TrendStep>> ReadTrend(Reader reader, const Query& query, Unit unit) {
  std::vector<TrendStep> steps;
  Query part = query;
  for (Day day = query.days.first; day <= query.days.last; day = part.days.last + 1) {
    part.days = {day, std::min(Around(day, unit).last, query.days.last)};
    const absl::StatusOr<Visitors> visitors = reader.ReadVisitors(part);
    if (!visitors.ok()) return visitors.status();
    TrendStep step{day, StatusOf(part, visitors->found())};
    if (step.status == TrendStep::Status::kOk || step.status == TrendStep::Status::kPartial) {
      step.visitors = visitors->Count();
      step.views = reader.ReadViews(part);
    }
    steps.push_back(step);
  }
  return steps;
}

}  // namespace footfall::series
