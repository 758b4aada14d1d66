#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/numbers.h"
#include "base/text.h"
#include "data/series/reader.h"
#include "data/series/trend.h"
#include "server/commands/arguments.h"
#include "server/commands/families.h"
#include "server/commands/series_arguments.h"
#include "sketch/hll/bounds.h"
#include "sketch/hll/overlap.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::commands {
namespace {

using calendar::Day;
using calendar::Label;
using series::Query;
using series::Visitors;

series::Reader ReaderFor(Call& call) {
  keyspace::Keyspace& keyspace = call.services().keyspace;
  keyspace::Context context = call.context();
  // A replica still counts a day that has expired, since its primary has yet to roll it up.
  if (keyspace.follows_primary()) context.expiry_ms = 0;
  const acl::User& user = *call.session().user;
  return {{keyspace, call.session().database, context},
          [&user](std::string_view key) { return user.MayAccess(key, acl::Access::kRead); }};
}

template <typename Number>
void WriteOrNull(resp::Writer& reply, std::optional<Number> number) {
  number ? reply.Integer(static_cast<std::int64_t>(*number)) : reply.Null();
}

void WriteDays(resp::Writer& reply, const std::vector<Day>& days) {
  reply.Array(days.size());
  for (const Day day : days) reply.Bulk(Label(day));
}

// Days in a row are written as a period.
std::string DescribeDays(const std::vector<Day>& days) {
  std::string text;
  for (auto first = days.begin(); first != days.end();) {
    auto last = first;
    while (last + 1 != days.end() && last[1] == *last + 1) ++last;
    text += (text.empty() ? "" : ", ") + Label(*first);
    if (last != first) text += ".." + Label(*last);
    first = last + 1;
  }
  return text;
}

// As with all Read functions, empty if it has replied with an error.
std::optional<Visitors> ReadVisitors(Call& call, const Query& query) {
  absl::StatusOr<Visitors> visitors = ReaderFor(call).ReadVisitors(query);
  if (!visitors.ok()) {
    RefuseKeyOfSeries(call, visitors.status());
    return std::nullopt;
  }
  (visitors->found() ? call.worker().counters.hits : call.worker().counters.misses).Add();
  return *std::move(visitors);
}

// Refuses a period whose count is known to be too low.
std::optional<Visitors> ReadAllVisitors(Call& call, std::size_t query_index = 0) {
  const std::optional<Query> query = ReadQuery(call, query_index);
  if (!query) return std::nullopt;
  if (const std::vector<Day> expired = query->ExpiredDays(); !expired.empty()) {
    return Refuse(call, fmt::format("EXPIRED These days are no longer kept: {}. UV.REPORT counts "
                                    "the rest",
                                    DescribeDays(expired)));
  }
  return ReadVisitors(call, *query);
}

void UvCount(Call& call) {
  if (const auto visitors = ReadAllVisitors(call)) WriteOrNull(call.reply(), visitors->Count());
}

void UvSketch(Call& call) {
  const std::optional<Visitors> visitors = ReadAllVisitors(call);
  if (!visitors) return;
  if (!visitors->found()) return call.reply().Null();
  hll::Sketch all;
  all.Merge(visitors->list.sketches(), call.settings().hll_sparse_max_bytes);
  hll::EncodeTo(all, call.reply().BulkToFill(hll::EncodedSize(all)));
}

void UvReport(Call& call) {
  const std::optional<Query> query = ReadQuery(call);
  const auto visitors = query ? ReadVisitors(call, *query) : std::nullopt;
  if (!visitors) return;
  const std::optional<std::uint64_t> count = visitors->Count();
  const hll::Bounds bounds = hll::BoundsOf(count.value_or(0));

  resp::Writer& reply = call.reply();
  reply.Map(9);
  WriteOrNull(reply.Field("visitors"), count);
  WriteOrNull(reply.Field("low"), count ? bounds.low : count);
  WriteOrNull(reply.Field("high"), count ? bounds.high : count);
  WriteOrNull(reply.Field("views"), ReaderFor(call).ReadViews(*query));
  reply.Field("first-day");
  query->is_all_time ? reply.Null() : reply.Bulk(Label(query->days.first));
  reply.Field("last-day").Bulk(Label(query->is_all_time ? query->today : query->days.last));
  reply.Field("time-zone").Bulk(query->zone().name());
  WriteDays(reply.Field("missing-days"), visitors->MissingDays(*query));
  WriteDays(reply.Field("expired-days"), query->ExpiredDays());
}

std::optional<calendar::Unit> ReadStep(Call& call, std::string_view word) {
  if (EqualsIgnoringCase(word, "day")) return calendar::Unit::kDay;
  if (EqualsIgnoringCase(word, "week")) return calendar::Unit::kWeek;
  if (EqualsIgnoringCase(word, "month")) return calendar::Unit::kMonth;
  return Refuse(call,
                fmt::format("ERR invalid step {}; expected DAY, WEEK or MONTH", Quoted(word)));
}

void UvTrend(Call& call) {
  const std::optional<calendar::Unit> unit = ReadStep(call, call.args().back());
  const std::optional<Query> query = unit ? ReadQuery(call) : std::nullopt;
  if (!query) return;
  if (query->is_all_time) {
    return call.reply().Error(R"(ERR period "all" has no steps; expected one such as 2026 or 30d)");
  }
  const auto steps = series::ReadTrend(ReaderFor(call), *query, *unit);
  if (!steps.ok()) return RefuseKeyOfSeries(call, steps.status());

  resp::Writer& reply = call.reply();
  reply.Array(steps->size());
  for (const series::TrendStep& step : *steps) {
    reply.Array(4);
    reply.Bulk(Label(step.first_day, *unit));
    WriteOrNull(reply, step.visitors);
    WriteOrNull(reply, step.views);
    reply.Bulk(NameOf(step.status));
  }
}

hll::Ranks RanksOf(const Visitors& visitors) {
  hll::Union all;
  for (const hll::Sketch* sketch : visitors.list.sketches()) all.Add(sketch->registers());
  return all.ranks();
}

void UvOverlap(Call& call) {
  const std::optional<Visitors> a = ReadAllVisitors(call, 0);
  if (!a) return;
  const hll::Ranks ranks_of_a = RanksOf(*a);  // Before another look-up can change a roll-up.
  const std::optional<Visitors> b = ReadAllVisitors(call, 1);
  if (!b) return;
  if (!a->found() || !b->found()) return call.reply().Null();

  const hll::Overlap overlap = hll::EstimateOverlap(ranks_of_a, RanksOf(*b));
  const std::pair<std::string_view, std::uint64_t> fields[] = {
      {"both", overlap.both},     {"low", overlap.bounds.low}, {"high", overlap.bounds.high},
      {"only-a", overlap.only_a}, {"only-b", overlap.only_b},
  };
  call.reply().Map(std::size(fields));
  for (const auto& [name, count] : fields) {
    call.reply().Field(name).Integer(static_cast<std::int64_t>(count));
  }
}

void UvInfo(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  if (!series) return;
  const calendar::Policy& policy = series->policy();
  resp::Writer& reply = call.reply();
  reply.Map(9);
  reply.Field("match");
  policy.match.empty() ? reply.Null() : reply.Bulk(policy.match);
  reply.Field("time-zone").Bulk(policy.zone.name());
  reply.Field("day-format").Bulk(FormatOf(policy.day_format));
  WriteOrNull(reply.Field("keep-days"), policy.keep_days);
  WriteOrNull(reply.Field("keep-weeks"), policy.keep_weeks);
  WriteOrNull(reply.Field("keep-months"), policy.keep_months);
  reply.Field("all-time").Integer(policy.all_time ? 1 : 0);
  reply.Field("count-views").Integer(policy.count_views ? 1 : 0);
  reply.Field("today").Bulk(Label(policy.zone.DayAt(call.now_ms())));
}

std::optional<std::uint64_t> ParseSeriesCursor(std::string_view text) {
  const std::int64_t cursor = ParseInteger(text).value_or(-1);
  if (cursor < 0 || std::cmp_greater_equal(cursor, keyspace::Database::kEndCursor)) return {};
  return cursor;
}

void LockShardAtCursor(Request& request, Worker& /*worker*/) {
  const std::uint64_t cursor = ParseSeriesCursor(request.args[1]).value_or(0);
  request.shards = keyspace::OnlyShard(keyspace::Database::ShardAt(cursor));
}

void UvSeries(Call& call) {
  const std::optional<std::uint64_t> cursor = ParseSeriesCursor(call.arg(1));
  if (!cursor) return call.reply().Error("ERR invalid cursor");
  std::size_t keys_per_call = 256;
  std::set<std::string_view> names;
  const std::uint64_t next =
      call.database().ScanShard(*cursor, keys_per_call, [&](const keyspace::Entry& entry) {
        if (entry.value().encoding() == hll::Encoding::kNone) return;
        const auto split = calendar::SplitKeyName(entry.name());
        if (split && split->prefix.size() <= series::kMaxNameBytes &&
            call.session().user->MayAccess(entry.name(), acl::Access::kRead)) {
          names.insert(split->prefix);
        }
      });
  call.reply().Array(2);
  call.reply().Bulk(std::to_string(next));
  call.reply().Strings(names);
}

constexpr Flags kReadsSeries = kReadOnly | kNamesSeries;
constexpr KeySpec kAllButLast = {1, -2, 1, acl::Access::kRead};
constexpr KeySpec kAllButLastTwo = {1, -3, 1, acl::Access::kRead};
constexpr KeySpec kFirstAndThird = {1, 3, 2, acl::Access::kRead};

// clang-format off
constexpr Command kSeriesReadCommands[] = {
    {.name = "uv.count", .syntax = "series [series ...] period", .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .acl = acl::kHyperLogLog,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvCount,
     .summary = "Estimates the distinct visitors of a period, such as today, 7d or 2026-11. Nil if "
                "it has no key."},
    {.name = "uv.sketch", .syntax = "series [series ...] period", .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .acl = acl::kString,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvSketch,
     .summary = "Gives a period's visitors as the bytes of one sketch, for UV.MERGE or SET."},
    {.name = "uv.report", .syntax = "series [series ...] period", .arity = -3,
     .flags = kReadsSeries, .keys = kAllButLast, .acl = acl::kHyperLogLog,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvReport,
     .summary = "Gives a period's visitors with 95% bounds, its views, and the days that are "
                "missing or have expired."},
    {.name = "uv.trend", .syntax = "series [series ...] period <DAY|WEEK|MONTH>", .arity = -4,
     .flags = kReadsSeries, .keys = kAllButLastTwo, .acl = acl::kHyperLogLog,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvTrend,
     .summary = "Gives the label, visitors, views and status of each day, week or month of a "
                "period."},
    {.name = "uv.overlap", .syntax = "series-a period-a series-b period-b", .arity = 5,
     .flags = kReadsSeries, .keys = kFirstAndThird, .acl = acl::kHyperLogLog,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvOverlap,
     .summary = "Estimates the visitors that two series or periods share, with 95% bounds, and "
                "those of only one."},
    {.name = "uv.info", .syntax = "series", .arity = 2,
     .flags = kReadsSeries | kFast, .keys = kInspectsKey, .acl = acl::kHyperLogLog,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvInfo,
     .summary = "Gives a series' policy, and today's date in its time zone."},
    {.name = "uv.series", .syntax = "cursor", .arity = 2,
     .flags = kReadOnly | kAllShards, .acl = acl::kHyperLogLog, .prepare = LockShardAtCursor,
     .handler = UvSeries,
     .summary = "Lists series a few at a time, as SCAN lists keys. A series may be listed more than "
                "once."},
};
// clang-format on

}  // namespace

Family SeriesReadCommands() { return {"Reading series", "hyperloglog", 0, kSeriesReadCommands}; }

}  // namespace footfall::commands
