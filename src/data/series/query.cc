#include "data/series/query.h"

#include <algorithm>

#include "base/text.h"
#include "data/calendar/period.h"

namespace footfall::series {
namespace {

// A day that was written after its deadline has none, and so never reaches the all-time key. Such
// days are looked for as far back as a period may reach.
absl::StatusOr<Days> DaysOfAllTime(const Query& query) {
  std::int64_t days_back = calendar::kMaxPeriodDays;
  for (const Series& each : query.series) {
    if (!each.policy().all_time) {
      return Error(R"(period "all" needs all-time in the policy of {}; expected one such as 2026)",
                   Quoted(each.name()));
    }
    days_back = std::max<std::int64_t>(days_back, each.policy().keep_days.value_or(0) + 2);
  }
  return Days{std::max(query.today - days_back, calendar::kFirstDay), query.today + 2};
}

}  // namespace

absl::StatusOr<Series> ParseSeries(std::string_view name, Policies policies) {
  if (!name.empty() && name.size() <= kMaxNameBytes) return Series(name, policies);
  return Error("invalid series {}; expected a name of 1 to {} bytes, such as uv:{{home}}",
               Quoted(name), kMaxNameBytes);
}

absl::StatusOr<Query> Query::Parse(std::span<const std::string_view> names, std::string_view period,
                                   Policies policies, std::int64_t now_ms) {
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
  for (const std::string_view name : distinct) {
    const absl::StatusOr<Series> each = ParseSeries(name, policies);
    if (!each.ok()) return each.status();
    query.series.push_back(*each);
    if (each->policy().zone != query.zone()) {
      return Error("series must share a time zone, but {} is in {} and {} in {}",
                   Quoted(distinct.front()), query.zone().name(), Quoted(name),
                   each->policy().zone.name());
    }
  }
  query.today = query.zone().DayAt(now_ms);
  query.is_all_time = EqualsIgnoringCase(period, "all");
  const absl::StatusOr<Days> days =
      query.is_all_time ? DaysOfAllTime(query) : calendar::ParsePeriod(period, query.today);
  if (!days.ok()) return days.status();
  query.days = *days;
  if (days->size() * std::ssize(distinct) > kMaxSeriesDays) {
    return Error("{} series times {} days is over the limit of {}", distinct.size(), days->size(),
                 kMaxSeriesDays);
  }
  return query;
}

std::vector<Day> Query::ExpiredDays() const {
  std::vector<Day> expired;
  if (is_all_time) return expired;
  for (Day day = days.first; day <= days.last && !KeepsDay(day); ++day) {
    const auto has_lost = [&](const Series& each) {
      return std::ranges::none_of(each.TargetsOf(day, today),
                                  [&](Span span) { return Encloses(span); });
    };
    if (std::ranges::any_of(series, has_lost)) expired.push_back(day);
  }
  return expired;
}

bool Query::KeepsDay(Day day) const {
  return std::ranges::all_of(
      series, [&](const Series& each) { return each.policy().Keeps(day, Unit::kDay, today); });
}

}  // namespace footfall::series
