#include "server/http/steps.h"

#include <algorithm>
#include <string>

#include "data/series/query.h"
#include "server/http/question.h"

namespace footfall::http {
namespace {

// The label of an hour or a minute starts with its day, and goes on with this.
constexpr char kStartOfTime = 'T';

absl::StatusOr<calendar::Days> DaysOfPeriod(std::string_view text, calendar::Day today) {
  if (calendar::ParseRecent(text)) return calendar::kAllTime.days();  // It cuts no step.
  const auto period = series::Period::Parse(text, today);
  if (!period.ok()) return period.status();
  return period->is_all_time() ? calendar::Days{period->days.first, today} : period->days;
}

}  // namespace

absl::StatusOr<Steps> Steps::Of(LocalClient& client, const Request& request) {
  // A union has one time zone, and high precision only if each of its series has.
  const absl::StatusOr<Json> policy = client.Call({"UV.INFO", request.Parameter("series")});
  if (!policy.ok()) return policy.status();
  const auto today =
      calendar::ParseLabel((*policy)["today"].get<std::string>(), calendar::Unit::kDay);
  const auto period = DaysOfPeriod(PeriodOf(request), today.value_or(calendar::Day()));
  if (!period.ok()) return period.status();
  return Steps(*period, (*policy)["precision"] == "high");
}

Json Steps::Describe(std::string_view label) const {
  // A label is a period too: that of the whole day, week or month.
  const calendar::Days whole =
      calendar::ParsePeriod(label.substr(0, label.find(kStartOfTime)), period_.first)
          .value_or(period_);
  return {{"label", label},
          {"first-day", calendar::Label(std::max(whole.first, period_.first))},
          {"last-day", calendar::Label(std::min(whole.last, period_.last))},
          {"clipped", !period_.Contains(whole)}};
}

bool Steps::MayHaveHighPrecision(std::string_view label) const {
  return has_high_precision_ && label.find(kStartOfTime) == std::string_view::npos;
}

}  // namespace footfall::http
