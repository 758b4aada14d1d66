#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "data/calendar/period.h"
#include "data/series/reader.h"
#include "data/series/trend.h"
#include "server/commands/arguments.h"
#include "server/commands/families.h"
#include "server/commands/series_access.h"
#include "server/commands/series_arguments.h"
#include "server/commands/series_replies.h"
#include "server/dispatch/busy_scripts.h"
#include "sketch/hll/bounds.h"
#include "sketch/hll/overlap.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::commands {
namespace {

using calendar::Day;
using calendar::Days;
using calendar::Label;
using series::Query;
using series::Reading;
using Detail = series::Reader::Detail;

// A read of more days than this takes several milliseconds, if their sketches are dense.
constexpr std::int64_t kMostDaysUnderOneLock = 4'000;
constexpr std::int64_t kMostStepsUnderOneLock = 400;

// Leaves a large read to lock one series at a time. In a transaction or a script it has all its
// locks.
void ReleaseShardsIfLarge(Request& request, std::int64_t most_days, const Worker& worker) {
  const auto query = ParseQuery(request, 0, worker.policies, worker.now_ns / 1'000'000);
  if (query.ok() && query->period.days.size() * std::ssize(query->series) > most_days)
    request.shards = 0;
}

void PrepareCount(Request& request, Worker& worker) {
  if (request.keys.size() > 1) ReleaseShardsIfLarge(request, kMostDaysUnderOneLock, worker);
}

void PrepareTrend(Request& request, Worker& worker) {
  ReleaseShardsIfLarge(request, kMostStepsUnderOneLock, worker);
}

series::Reader ReaderFor(Call& call) {
  const BusyScripts& busy = call.services().busy_scripts;
  return {call.database(),
          call.services().catalogue.cache(),
          MayUseKeys(call, acl::Access::kRead),
          {.held = call.held_shards(), .give_up = [&busy] { return busy.any(); }}};
}

// False if it has replied with an error.
bool Read(Call& call, const Query& query, Detail detail, Reading& reading) {
  if (const auto failure = ReaderFor(call).Read(query, query.period, detail, reading)) {
    RefuseSeries(call, *failure);
    return false;
  }
  (reading.visitors.found() ? call.worker().counters.hits : call.worker().counters.misses).Add();
  return true;
}

// Each is written as a period.
std::string DescribeDays(const std::vector<Days>& list) {
  std::string text;
  for (const auto& [first, last] : list) {
    text += (text.empty() ? "" : ", ") +
            (first == calendar::kFirstDay && last != first ? "all" : Label(first));
    if (last != first) text += ".." + Label(last);
  }
  return text;
}

// Refuses a period whose count is known to be too low.
bool ReadWhole(Call& call, std::size_t query_index, Reading& reading) {
  const std::optional<Query> query = ReadQuery(call, query_index);
  if (!query || !Read(call, *query, Detail::kCount, reading)) return false;
  const std::vector<Days> expired = reading.ExpiredDays();
  if (!expired.empty()) {
    call.reply().Error(
        fmt::format("EXPIRED These days are no longer kept: {}. UV.REPORT counts the rest",
                    DescribeDays(expired)));
  }
  return expired.empty();
}

void UvCount(Call& call) {
  if (Reading reading; ReadWhole(call, 0, reading))
    WriteOrNull(call.reply(), reading.visitors.Count());
}

void UvSketch(Call& call) {
  Reading reading;
  if (!ReadWhole(call, 0, reading)) return;
  if (!reading.visitors.found()) return call.reply().Null();
  // A merge, so that it turns dense exactly where PFMERGE's would.
  const hll::Sketch visitors = reading.visitors.Union();
  hll::Sketch all;
  all.Merge({{&visitors}}, call.settings().hll_sparse_max_bytes);
  hll::EncodeTo(all, call.reply().BulkToFill(hll::EncodedSize(all)));
}

// Only `all` can have more days than a period may. The latest are listed then.
void WriteDays(resp::Writer& reply, const std::vector<Days>& list) {
  std::int64_t count = 0;
  for (const Days& days : list) count += days.size();
  std::int64_t left_out = std::max<std::int64_t>(count - calendar::kMaxPeriodDays, 0);
  reply.Array(count - left_out);
  for (const Days& days : list) {
    const std::int64_t skipped = std::min(left_out, days.size());
    left_out -= skipped;
    for (Day day = days.first + skipped; day <= days.last; ++day) reply.Bulk(Label(day));
  }
}

// A period that begins with `all` starts on the first day that is known, and `all` itself ends
// today.
Days DaysOf(const Query& query, const Reading& reading) {
  if (!query.period.is_from_start) return query.period.days;
  const Day last = query.period.is_all_time() ? query.today : query.period.days.last;
  return {reading.known_days ? std::min(reading.known_days->first, last) : last, last};
}

void UvReport(Call& call) {
  const std::optional<Query> query = ReadQuery(call);
  Reading reading;
  if (!query || !Read(call, *query, Detail::kReport, reading)) return;
  const std::optional<std::uint64_t> count = reading.visitors.Count();
  const hll::Bounds bounds = hll::BoundsOf(count.value_or(0));
  const std::vector<Days> expired = reading.ExpiredDays();
  const Days days = DaysOf(*query, reading);

  resp::Writer& reply = call.reply();
  reply.Map(10);
  WriteOrNull(reply.Field("visitors"), count);
  WriteOrNull(reply.Field("low"), count ? bounds.low : count);
  WriteOrNull(reply.Field("high"),
              count && expired.empty() ? std::optional(bounds.high) : std::nullopt);
  WriteOrNull(reply.Field("views"), reading.views.total());
  WriteOrNull(reply.Field("first-day"),
              query->period.is_all_time() ? std::nullopt : std::optional(days.first));
  reply.Field("last-day").Bulk(Label(days.last));
  reply.Field("time-zone").Bulk(query->zone().name());
  WriteDays(reply.Field("missing-days"),
            reading.MissingDays({days.first, std::min(days.last, query->today)}));
  WriteDays(reply.Field("expired-days"), expired);
  reply.Field("unknown-series").Strings(reading.unknown_series);
}

std::optional<calendar::Unit> ReadStep(Call& call, std::string_view word) {
  if (EqualsIgnoringCase(word, "day")) return calendar::Unit::kDay;
  if (EqualsIgnoringCase(word, "week")) return calendar::Unit::kWeek;
  if (EqualsIgnoringCase(word, "month")) return calendar::Unit::kMonth;
  return Refuse(call,
                fmt::format("ERR invalid step {}; expected DAY, WEEK or MONTH", Quoted(word)));
}

std::optional<Days> ReadDaysOfTrend(Call& call, const Query& query, calendar::Unit unit) {
  if (!query.period.is_from_start) return query.period.days;
  Reading reading;
  if (!Read(call, query, Detail::kReport, reading)) return std::nullopt;
  Days days = DaysOf(query, reading);
  days.first = std::max(Around(days.first, unit).first, calendar::kFirstDay);
  if (days.size() > calendar::kMaxPeriodDays) {
    return Refuse(call,
                  fmt::format("ERR the data goes back to {}, but a trend may have at most {} days",
                              Label(days.first), calendar::kMaxPeriodDays));
  }
  if (const absl::Status status = query.CheckSize(days); !status.ok())
    return Refuse(call, fmt::format("ERR {}", Message(status)));
  return days;
}

void UvTrend(Call& call) {
  const std::optional<calendar::Unit> unit = ReadStep(call, call.args().back());
  const std::optional<Query> query = unit ? ReadQuery(call) : std::nullopt;
  const std::optional<Days> days = query ? ReadDaysOfTrend(call, *query, *unit) : std::nullopt;
  if (!days) return;
  std::vector<series::TrendStep> steps;
  if (const auto failure = ReadTrend(ReaderFor(call), *query, *days, *unit, steps))
    return RefuseSeries(call, *failure);

  resp::Writer& reply = call.reply();
  reply.Array(steps.size());
  for (const series::TrendStep& step : steps) {
    reply.Array(4);
    reply.Bulk(Label(step.first_day, *unit));
    WriteOrNull(reply, step.visitors);
    WriteOrNull(reply, step.views);
    reply.Bulk(NameOf(step.status));
  }
}

void UvOverlap(Call& call) {
  Reading a;
  Reading b;
  if (!ReadWhole(call, 0, a) || !ReadWhole(call, 1, b)) return;
  if (!a.visitors.found() || !b.visitors.found()) return call.reply().Null();

  const hll::Overlap overlap = hll::EstimateOverlap(a.visitors.Ranks(), b.visitors.Ranks());
  const std::pair<std::string_view, std::uint64_t> fields[] = {
      {"both", overlap.both},     {"low", overlap.bounds.low}, {"high", overlap.bounds.high},
      {"only-a", overlap.only_a}, {"only-b", overlap.only_b},
  };
  call.reply().Map(std::size(fields));
  for (const auto& [name, count] : fields) {
    call.reply().Field(name).Integer(static_cast<std::int64_t>(count));
  }
}

constexpr Flags kReadsSeries = kReadOnly | kNamesSeries | kReadsDirectory;
constexpr KeySpec kAllButLast = {1, -2, 1, acl::Access::kRead};
constexpr KeySpec kAllButLastTwo = {1, -3, 1, acl::Access::kRead};
constexpr KeySpec kFirstAndThird = {1, 3, 2, acl::Access::kRead};

// clang-format off
constexpr Command kSeriesReadCommands[] = {
    {.name = "uv.count", .syntax = "series [series ...] period", .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .acl = acl::kHyperLogLog,
     .prepare = PrepareCount, .forbidden_key = FindForbiddenDay, .handler = UvCount,
     .summary = "Estimates the distinct visitors of a period, such as today, 7d or 2026-11. Nil if "
                "it has no key."},
    {.name = "uv.sketch", .syntax = "series [series ...] period", .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .acl = acl::kString,
     .prepare = PrepareCount, .forbidden_key = FindForbiddenDay, .handler = UvSketch,
     .summary = "Gives a period's visitors as the bytes of one sketch, for UV.MERGE or SET."},
    {.name = "uv.report", .syntax = "series [series ...] period", .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .acl = acl::kHyperLogLog,
     .prepare = PrepareCount, .forbidden_key = FindForbiddenDay, .handler = UvReport,
     .summary = "Gives a period's visitors with 95% bounds, its views, and the days that are "
                "missing or have expired."},
    {.name = "uv.trend", .syntax = "series [series ...] period <DAY|WEEK|MONTH>", .arity = -4,
     .flags = kReadsSeries, .keys = kAllButLastTwo, .acl = acl::kHyperLogLog,
     .prepare = PrepareTrend, .forbidden_key = FindForbiddenDay, .handler = UvTrend,
     .summary = "Gives the label, visitors, views and status of each day, week or month of a "
                "period."},
    {.name = "uv.overlap", .syntax = "series-a period-a series-b period-b", .arity = 5,
     .flags = kReadsSeries, .keys = kFirstAndThird, .acl = acl::kHyperLogLog,
     .forbidden_key = FindForbiddenDay, .handler = UvOverlap,
     .summary = "Estimates the visitors that two series or periods share, with 95% bounds, and "
                "those of only one."},
};
// clang-format on

}  // namespace

Family SeriesReadCommands() { return {"Reading series", "hyperloglog", 0, kSeriesReadCommands}; }

}  // namespace footfall::commands
