#include "data/series/query.h"

#include <algorithm>

#include "base/text.h"
#include "data/calendar/period.h"

namespace footfall::series {

absl::StatusOr<Period> Period::Parse(std::string_view text, Day today) {
  constexpr std::string_view kRangeFromStart = "all..";
  if (EqualsIgnoringCase(text, "all")) return Period{calendar::kAllTime.days(), true};
  const bool is_from_start =
      EqualsIgnoringCase(text.substr(0, kRangeFromStart.size()), kRangeFromStart) &&
      text.find("..", kRangeFromStart.size()) == text.npos;
  const absl::StatusOr<Days> days =
      calendar::ParsePeriod(is_from_start ? text.substr(kRangeFromStart.size()) : text, today);
  if (!days.ok()) return days.status();
  return Period{{is_from_start ? calendar::kFirstDay : days->first, days->last}, is_from_start};
}

absl::StatusOr<Query> Query::Parse(std::span<const std::string_view> names, std::string_view period,
                                   PolicyView& policies, std::int64_t now_ms) {
  // Two dates with a space between them would otherwise count the last one, without a word.
  for (const std::string_view name : names.subspan(1)) {
    if (!calendar::ParsePeriod(name, Day(2026)).ok()) continue;
    return Error(
        "{} is a period where a series should be; a range is one word, as in "
        "2026-11-01..2026-11-07",
        Quoted(name));
  }
  absl::InlinedVector<std::string_view, 4> distinct(names.begin(), names.end());
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

  Query query;
  const PolicyList& list = policies.Current();
  for (const std::string_view name : distinct) {
    FOOTFALL_RETURN_IF_ERROR(CheckName(name));
    const std::size_t index = list.IndexFor(name);
    const Policy& policy = list.At(index);
    query.series.push_back({name, &policy});
    query.today = policies.TodayUnder(index, now_ms).day;
    if (&policy.zone != &query.zone() && policy.zone != query.zone()) {
      return Error("series must share a time zone, but {} is in {} and {} in {}",
                   Quoted(distinct.front()), query.zone().name(), Quoted(name), policy.zone.name());
    }
  }
  const absl::StatusOr<Period> parsed = Period::Parse(period, query.today);
  if (!parsed.ok()) return parsed.status();
  query.period = *parsed;
  FOOTFALL_RETURN_IF_ERROR(query.CheckSize(parsed->is_from_start ? Days{} : parsed->days));
  return query;
}

absl::Status Query::CheckSize(Days days) const {
  if (days.size() * std::ssize(series) <= kMaxSeriesDays) return absl::OkStatus();
  return Error("{} series times {} days is over the limit of {}", series.size(), days.size(),
               kMaxSeriesDays);
}

}  // namespace footfall::series
