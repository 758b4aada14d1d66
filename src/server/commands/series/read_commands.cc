#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "data/calendar/period.h"
#include "data/reports/comparisons.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/reading.h"
#include "server/commands/series/replies.h"
#include "sketch/hll/bounds.h"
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

void PrepareCount(Request& request, Worker& worker) {
  if (!WordsOfQuery(request).rest.empty()) return ReleaseShards(request, worker);
  if (request.keys.size() > 1 || !worker.policies.Current().hashes_as_redis())
    ReleaseShardsIfOver(kMostDaysUnderOneLock, request, worker);
}

void PrepareOverlap(Request& request, Worker& worker) {
  if (std::ssize(request.args) > -request.command.arity) return ReleaseShards(request, worker);
  if (worker.policies.Current().For(request.args[1]).has_high_precision)
    ReleaseShards(request, worker);
}

// Refuses a period whose count is known to be too low.
bool ReadWhole(Call& call, const std::optional<Question>& question, Reading& reading) {
  return question && Read(call, question->query, Detail::kCount, reading) &&
         CheckNothingLacks(call, question->query, reading);
}

void UvCount(Call& call) {
  if (Reading reading; ReadWhole(call, ReadQuestion(call, {.filters = true}), reading))
    WriteOrNull(call.reply(), reading.visitors.Count());
}

void UvSketch(Call& call) {
  const std::optional<Question> question = ReadQuestion(call, {.filters = true, .flag = "FULL"});
  Reading reading;
  if (!question || !ReadWhole(call, question, reading)) return;
  if (!reading.visitors.found()) return call.reply().Null();
  // A merge, so that it turns dense exactly where PFMERGE's would.
  const hll::Sketch visitors = reading.visitors.Union();
  series::SentSketch all;
  all.sketch.Merge({{&visitors}}, call.settings().hll_sparse_max_bytes);
  calendar::Identity identity;
  for (const Query::Subject& subject : question->query.series) {
    if (identity.label.empty()) identity = subject.policy->identity;
  }
  if (!question->options.has_flag) return call.reply().Bulk(all.EncodePlain(identity));
  if (const fine::Set* fine = reading.visitors.fine()) all.fine = fine->ToSketch();
  call.reply().Bulk(all.EncodeFull(identity));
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

void UvReport(Call& call) {
  const std::optional<Question> question = ReadQuestion(call, {.filters = true});
  Reading reading;
  if (!question || !Read(call, question->query, Detail::kReport, reading)) return;
  const Query& query = question->query;
  const auto [number, bounds, is_exact] = reading.visitors.Measure();
  const auto count = reading.visitors.found() ? std::optional(number) : std::nullopt;
  const std::vector<Days> expired = reading.ExpiredDays();
  const bool is_whole = reading.is_whole();
  const bool reads_details = !query.filter.empty() || query.period.intervals;
  const Days days = DaysOf(query, reading);

  resp::Writer& reply = call.reply();
  reply.Map(reads_details ? 13 : 11);
  WriteOrNull(reply.Field("visitors"), count);
  WriteOrNull(reply.Field("low"), count ? bounds.low : count);
  WriteOrNull(reply.Field("high"), count && is_whole ? std::optional(bounds.high) : std::nullopt);
  WriteOrNull(reply.Field("views"), reading.views.total());
  WriteOrNull(reply.Field("first-day"),
              query.period.is_all_time() ? std::nullopt : std::optional(days.first));
  reply.Field("last-day").Bulk(Label(days.last));
  reply.Field("time-zone").Bulk(query.zone().name());
  WriteDays(reply.Field("missing-days"),
            reading.MissingDays({days.first, std::min(days.last, query.today)}));
  WriteDays(reply.Field("expired-days"), expired);
  reply.Field("unknown-series").Strings(reading.unknown_series);
  if (reads_details) {
    WriteDays(reply.Field("partial-days"), reading.PartialDays());
    reply.Field("status").Bulk(is_whole ? "ok" : "partial");
  }
  reply.Field("exact").Integer(count && is_whole && is_exact ? 1 : 0);
}

void UvOverlap(Call& call) {
  // With no lock held, the second question may renew the policies to which the first refers.
  const auto policies = call.services().catalogue.policies().Get();
  const auto first = ReadQuestion(call, {.filters = true});
  const auto second =
      first ? ReadQuestion(call, {.filters = true}, /*fixed_words=*/0, /*index=*/1) : std::nullopt;
  if (!first || !second ||
      !CheckIdentitiesJoin(call, {{first->query.series.front(), second->query.series.front()}}))
    return;
  Reading a;
  Reading b;
  if (!ReadWhole(call, first, a) || !ReadWhole(call, second, b)) return;
  if (!a.visitors.found() || !b.visitors.found()) return call.reply().Null();
  const auto [both, only_a, only_b] = OverlapOf(a.visitors, b.visitors);
  call.reply().Map(6);
  WriteCounts(call.reply(), {{"both", both.count},
                             {"low", both.bounds.low},
                             {"high", both.bounds.high},
                             {"only-a", only_a},
                             {"only-b", only_b},
                             {"exact", both.is_exact ? 1 : 0}});
}

constexpr KeySpec kAllButLast = {1, -2, 1, acl::Access::kRead};
constexpr KeySpec kAllButLastTwo = {1, -3, 1, acl::Access::kRead};
constexpr KeySpec kFirstAndThird = {1, 3, 2, acl::Access::kRead};

constexpr std::string_view kSeriesAndPeriod =
    "series [series ...] period [<WHERE|LIKE> dimension value ...]";

// clang-format off
constexpr Command kSeriesReadCommands[] = {
    {.name = "uv.count", .syntax = kSeriesAndPeriod, .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .find_keys = FindSeriesBeforePeriod,
     .acl = acl::kHyperLogLog,
     .prepare = PrepareCount, .forbidden_key = FindForbiddenDay, .handler = UvCount,
     .summary = "Estimates the distinct visitors of a period, such as today, 7d or 2026-11. Nil if "
                "it has no key."},
    {.name = "uv.sketch",
     .syntax = "series [series ...] period [FULL] [<WHERE|LIKE> dimension value ...]", .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .find_keys = FindSeriesBeforePeriod,
     .acl = acl::kString,
     .prepare = PrepareCount, .forbidden_key = FindForbiddenDay, .handler = UvSketch,
     .summary = "Gives a period's visitors as the bytes of one sketch, for UV.MERGE or SET. "
                "FULL keeps their high precision, and is only for UV.MERGE."},
    {.name = "uv.report", .syntax = kSeriesAndPeriod, .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .find_keys = FindSeriesBeforePeriod,
     .acl = acl::kHyperLogLog,
     .prepare = PrepareCount, .forbidden_key = FindForbiddenDay, .handler = UvReport,
     .summary = "Gives a period's visitors with 95% bounds, its views, and the days that are "
                "missing or have expired."},
    {.name = "uv.trend",
     .syntax = "series [series ...] period <MINUTE|HOUR|DAY|WEEK|MONTH> [WINDOW days] "
               "[<WHERE|LIKE> dimension value ...]", .arity = -4,
     .flags = kReadsSeries, .keys = kAllButLastTwo, .find_keys = FindSeriesBeforePeriod,
     .acl = acl::kHyperLogLog,
     .prepare = PrepareTrend, .forbidden_key = FindForbiddenDay, .handler = UvTrend,
     .summary = "Gives the label, visitors, views and status of each step of a period. With "
                "WINDOW 30d, a step counts the 30 days that end on it."},
    {.name = "uv.overlap",
     .syntax = "series-a period-a [<WHERE|LIKE> dimension value ...] "
               "series-b period-b [<WHERE|LIKE> dimension value ...]", .arity = -5,
     .flags = kReadsSeries, .keys = kFirstAndThird, .find_keys = FindTwoSides,
     .acl = acl::kHyperLogLog,
     .prepare = PrepareOverlap, .forbidden_key = FindForbiddenDay, .handler = UvOverlap,
     .summary = "Estimates the visitors that two series or periods share, with 95% bounds, and "
                "those of only one."},
};
// clang-format on

}  // namespace

Family SeriesReadCommands() { return {"Reading series", "hyperloglog", 0, kSeriesReadCommands}; }

}  // namespace footfall::commands
