#include "data/series/query.h"

#include <algorithm>

#include "base/text.h"
#include "data/calendar/period.h"

namespace footfall::series {

namespace {

constexpr std::string_view kRangeFromStart = "all..";

bool StartsWithAll(std::string_view text) {
  return EqualsIgnoringCase(text.substr(0, kRangeFromStart.size()), kRangeFromStart);
}

Intervals IntervalsUpTo(std::int64_t now_ms, calendar::Recent recent, const calendar::Zone& zone) {
  const std::int64_t present_ms = zone.StartOfInterval(now_ms, recent.resolution);
  std::int64_t start_ms = present_ms;
  for (std::int64_t count = 1; count < recent.count; ++count)
    start_ms = zone.StartOfInterval(start_ms - 1, recent.resolution);
  return {recent.resolution, start_ms, zone.EndOfInterval(present_ms, recent.resolution)};
}

}  // namespace

bool Period::IsSpelledBy(std::string_view text) {
  return EqualsIgnoringCase(text, "all") || StartsWithAll(text) || calendar::ParseRecent(text) ||
         calendar::IsPeriod(text);
}

Period Period::Of(const Intervals& intervals, const calendar::Zone& zone) {
  return {.days = {zone.DayAt(intervals.start_ms), zone.DayAt(intervals.end_ms - 1)},
          .intervals = intervals};
}

absl::StatusOr<Period> Period::Parse(std::string_view text, Day today) {
  if (EqualsIgnoringCase(text, "all")) return Period{calendar::kAllTime.days(), true};
  const bool is_from_start =
      StartsWithAll(text) && text.find("..", kRangeFromStart.size()) == text.npos;
  const absl::StatusOr<Days> days =
      calendar::ParsePeriod(is_from_start ? text.substr(kRangeFromStart.size()) : text, today);
  if (!days.ok()) return days.status();
  return Period{{is_from_start ? calendar::kFirstDay : days->first, days->last}, is_from_start};
}

absl::StatusOr<Query> Query::Parse(std::span<const std::string_view> names, std::string_view period,
                                   PolicyView& policies, std::int64_t now_ms) {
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
  if (const std::optional<calendar::Recent> recent = calendar::ParseRecent(period)) {
    FOOTFALL_RETURN_IF_ERROR(query.CheckIntervals(recent->resolution, recent->count));
    query.period = Period::Of(IntervalsUpTo(now_ms, *recent, query.zone()), query.zone());
    return query;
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

absl::Status Query::CheckIntervals(calendar::Resolution resolution, std::int64_t count) const {
  constexpr std::int64_t kMaxIntervals = 12'000;
  const std::string_view noun = resolution == calendar::Resolution::kHour ? "hours" : "minutes";
  for (const Subject& subject : series) {
    if (subject.policy->Keep(resolution)) continue;
    return Error("the {} of {} are not counted; set {} in its policy", noun, Quoted(subject.name),
                 calendar::KeepKeyOf(resolution));
  }
  if (count > kMaxIntervals)
    return Error("{} {} are over the limit of {}", count, noun, kMaxIntervals);
  if (count * std::ssize(series) <= kMaxSeriesDays) return absl::OkStatus();
  return Error("{} series times {} {} is over the limit of {}", series.size(), count, noun,
               kMaxSeriesDays);
}

}  // namespace footfall::series
