#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/glob.h"
#include "base/text.h"
#include "data/keyspace/slot.h"
#include "data/reports/top.h"
#include "server/cluster/topology.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/reading.h"
#include "server/commands/series/replies.h"
#include "server/dispatch/routing.h"
#include "sketch/rows/breakdown.h"

namespace footfall::commands {
namespace {

// More would take gigabytes to send. It is a limit on the answer, so that LIMIT 0 never cuts one
// short.
constexpr std::size_t kMaxLines = 1'000'000;

rows::Ranking RankingFor(const ReadOptions& options) {
  return {options.order, std::min(options.limit, kMaxLines + 1)};
}

void ReplyWithLines(Call& call, const std::vector<rows::Line>& lines) {
  resp::Writer& reply = call.reply();
  if (lines.size() > kMaxLines) {
    return reply.Error(
        fmt::format("ERR the answer has more rows than the limit of {}; give a LIMIT", kMaxLines));
  }
  reply.Array(lines.size());
  for (const rows::Line& line : lines) {
    reply.Array(4);
    reply.Bulk(line.name);
    reply.Integer(static_cast<std::int64_t>(line.visitors));
    WriteOrNull(reply, line.views);
    reply.Bulk(line.is_partial ? "partial" : "ok");
  }
}

bool ReadRows(Call& call, const series::Query& query, series::Reading& reading) {
  return Accept(call, CheckWholeDays(query.period, ToUpper(call.command().name))) &&
         Read(call, query, series::Reader::Detail::kRows, reading);
}

void UvBreakdown(Call& call) {
  const std::string_view dimension = call.arg(3);
  const auto question = ReadQuestion(call, {.filters = true, .ranking = true}, /*fixed_words=*/1);
  series::Reading reading;
  if (!question || !Accept(call, rows::CheckDimension(dimension)) ||
      !ReadRows(call, question->query, reading))
    return;
  const bool knows_views = reading.rows.empty() || reading.views.total();
  if (!knows_views && question->options.order == rows::Order::kViews) {
    return call.reply().Error(
        "ERR the views of that period are unknown, so it cannot be ordered by them");
  }

  const rows::Selection selection(std::move(reading.rows), question->query.filter);
  std::vector<rows::Line> lines = BreakDown(selection, dimension, RankingFor(question->options));
  const bool lacks_visits = !reading.is_whole();
  for (rows::Line& line : lines) {
    line.is_partial |= lacks_visits;
    if (!knows_views) line.views.reset();
  }
  // With no line to carry the status, it would look as if there had been nobody.
  reading.is_in_doubt = selection.is_in_doubt();
  if (!lines.empty() || CheckNothingLacks(call, question->query, reading))
    ReplyWithLines(call, lines);
}

void UvDimensions(Call& call) {
  const std::optional<series::Query> query = ReadQuery(call);
  series::Reading reading;
  if (!query || !ReadRows(call, *query, reading)) return;
  if (!reading.ExpiredDays().empty() && !CheckNothingLacks(call, *query, reading)) return;
  const auto counts = rows::Selection(std::move(reading.rows), {}).CountValues();
  call.reply().Map(counts.size());
  for (const auto& [name, count] : counts)
    call.reply().Field(name).Integer(static_cast<std::int64_t>(count));
}

// A glob that starts with a whole hash tag matches series of only one slot.
std::optional<keyspace::ShardSet> ReadShardsOfGlob(Call& call, std::string_view glob) {
  const std::string_view start = glob.substr(0, glob.find_first_of("*?[\\"));
  if (keyspace::HashTagOf(start).empty()) {
    if (call.layout().map().groups().size() <= 1) return keyspace::kAllShards;
    return Refuse(call, fmt::format("CROSSSLOT The glob {} needs a hash tag before its first "
                                    "wildcard, as in uv:{{news}}:page:*",
                                    Quoted(glob)));
  }
  const auto moved =
      Redirection(call.worker(), call.session(), keyspace::SlotOf(start), /*writes=*/false);
  if (moved) return Refuse(call, *moved);
  return keyspace::OnlyShard(keyspace::PlaceOfSeries(start).shard);
}

void UvTop(Call& call) {
  const std::string_view glob = call.arg(1);
  if (GlobIsTooComplex(glob)) return call.reply().Error(kGlobTooComplex);
  const absl::StatusOr<ReadOptions> options =
      ReadOptions::Parse(call.args().subspan(3), {.ranking = true});
  const auto shards = Accept(call, options.status()) ? ReadShardsOfGlob(call, glob) : std::nullopt;
  if (!shards) return;

  const series::Reader reader = ReaderFor(call);
  series::TopSeries top(reader, call.services().catalogue.policies(), glob, call.arg(2));
  const absl::Status found = top.FindCandidates(*shards);
  if (absl::IsUnavailable(found)) return call.reply().Error(kBusy);
  if (!Accept(call, found)) return;
  std::vector<rows::Line> lines;
  if (const auto failure = top.Rank(RankingFor(*options), lines))
    return RefuseSeries(call, *failure);
  ReplyWithLines(call, lines);
}

// clang-format off
constexpr Command kSeriesBreakdownCommands[] = {
    {.name = "uv.breakdown",
     .syntax = "series period dimension [<WHERE|LIKE> dimension value ...] [LIMIT count] "
               "[ORDER <VISITORS|VIEWS>]", .arity = -4,
     .flags = kReadsSeries, .keys = kReadsKey, .acl = acl::kHyperLogLog,
     .prepare = ReleaseShards, .forbidden_key = FindForbiddenDay, .handler = UvBreakdown,
     .summary = "Gives the top values of a dimension, each with its visitors, views and status. "
                "The limit is 20, and 0 means all."},
    {.name = "uv.top", .syntax = "glob period [LIMIT count] [ORDER <VISITORS|VIEWS>]", .arity = -3,
     .flags = kReadOnly | kAllShards | kReadsDirectory, .acl = acl::kHyperLogLog,
     .prepare = ReleaseShards, .handler = UvTop,
     .summary = "Gives the top series of those that match a glob, each with its visitors, views "
                "and status."},
    {.name = "uv.dimensions", .syntax = "series period", .arity = 3,
     .flags = kReadsSeries, .keys = kReadsKey, .acl = acl::kHyperLogLog,
     .prepare = ReleaseShards, .forbidden_key = FindForbiddenDay, .handler = UvDimensions,
     .summary = "Gives each dimension of a period with the number of its values."},
};
// clang-format on

}  // namespace

Family SeriesBreakdownCommands() {
  return {"Breakdowns", "hyperloglog", 0, kSeriesBreakdownCommands};
}

}  // namespace footfall::commands
