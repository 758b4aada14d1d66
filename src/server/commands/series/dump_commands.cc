#include <optional>
#include <string>

#include "base/text.h"
#include "data/transfer/dumping.h"
#include "data/transfer/restoring.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/reading.h"
#include "server/dispatch/permissions.h"

namespace footfall::commands {
namespace {

void UvSpans(Call& call) {
  const std::optional<series::Query> query = ReadQuery(call);
  if (!query || !Accept(call, CheckWholeDays(query->period, "UV.SPANS"))) return;
  const series::Series series(call.database(), call.arg(1), *query->series.front().policy);
  const series::Spans spans = StoredSpans(series, query->period);
  const series::Dump record = DumpLedger(series, query->period);

  resp::Writer& reply = call.reply();
  reply.Map(2);
  reply.Field("spans").Array(spans.size());
  for (const series::Span span : spans) reply.Bulk(series::LabelOfSpan(span));
  reply.Field("record");
  record.ledger.empty() ? reply.Null() : reply.Bulk(record.Encode());
}

void UvDump(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  if (!series) return;
  const std::optional<series::Span> span = series::ParseSpan(call.arg(2));
  if (!span) {
    return call.reply().Error(fmt::format(
        "ERR invalid span {}; expected one such as 2026-11-07, 2026-W45, 2026-11 or all",
        Quoted(call.arg(2))));
  }
  series::Dump dump;
  const auto failure = DumpSpan(*series, *span, MayUseKeys(call, acl::Access::kRead), dump);
  failure ? RefuseSeries(call, *failure) : call.reply().Bulk(dump.Encode());
}

void UvRestore(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  if (!series) return;
  const absl::StatusOr<series::Dump> dump = series::Dump::Decode(call.arg(2));
  if (!Accept(call, Annotate(dump.status(), "invalid dump"))) return;
  const absl::StatusOr<bool> changed =
      RestoreDump(*series, *dump, MayUseKeys(call, acl::Access::kWrite));
  const absl::Status& status = changed.status();
  if (absl::IsPermissionDenied(status)) return DenyKey(call, Message(status));
  if (absl::IsAlreadyExists(status))
    return call.reply().Error(fmt::format("CONFLICT {}", Message(status)));
  if (Accept(call, status)) call.reply().Integer(*changed ? 1 : 0);
}

// clang-format off
constexpr Command kSeriesDumpCommands[] = {
    {.name = "uv.spans", .syntax = "series period", .arity = 3,
     .flags = kReadsSeries, .keys = kReadsKey, .acl = acl::kString,
     .forbidden_key = FindForbiddenDay, .handler = UvSpans,
     .summary = "Lists the days and roll-ups that are stored for a period, and gives a dump of "
                "the record of its days."},
    {.name = "uv.dump", .syntax = "series span", .arity = 3,
     .flags = kReadsSeries, .keys = kReadsKey, .acl = acl::kString,
     .forbidden_key = FindForbiddenDay, .handler = UvDump,
     .summary = "Gives all that is stored for one day or roll-up, as bytes for UV.RESTORE."},
    {.name = "uv.restore", .syntax = "series dump", .arity = 3,
     .flags = kWrite | kDenyOom | kNamesSeries, .keys = kWritesKey, .acl = acl::kString,
     .forbidden_key = FindForbiddenToday, .handler = UvRestore,
     .summary = "Puts a dump back, unless other data is in its way. Answers 1, or 0 if the series "
                "has it already."},
};
// clang-format on

}  // namespace

Family SeriesDumpCommands() {
  return {"Exporting and restoring series", "hyperloglog", 0, kSeriesDumpCommands};
}

}  // namespace footfall::commands
