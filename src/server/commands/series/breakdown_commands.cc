#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/lines.h"
#include "server/commands/series/reading.h"
#include "sketch/rows/breakdown.h"

namespace footfall::commands {
namespace {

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
