#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/series/coverage.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/listing.h"
#include "server/commands/series/replies.h"

namespace footfall::commands {
namespace {

using series::Measure;

void UvInfo(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  if (!series) return;
  const calendar::Day today = series->Today();
  const bool may_read = call.session().user->MayAccess(
      series->KeyName(Measure::kVisitors, {calendar::Unit::kDay, today}), acl::Access::kRead);
  const auto known = may_read
                         ? KnownDays(series->Keys(Measure::kVisitors), series->ReadLedger(), today)
                         : std::nullopt;

  resp::Writer& reply = call.reply();
  reply.Map(kPolicyFieldCount + 4 + kDetailPolicyFieldCount);
  WritePolicyFields(reply, series->policy());
  reply.Field("today").Bulk(calendar::Label(today));
  WriteOrNull(reply.Field("first-day"), known ? std::optional(known->first) : std::nullopt);
  WriteOrNull(reply.Field("last-day"), known ? std::optional(known->last) : std::nullopt);
  WriteOrNull(reply.Field("bytes"),
              may_read ? std::optional(series->AllocatedBytes()) : std::nullopt);
  WriteDetailPolicyFields(reply, series->policy());
}

// UV.INFO gives nil for what the user may not read, and is not refused.
std::optional<std::string> NoKeyIsForbidden(const acl::User&, const Request&, const Worker&) {
  return std::nullopt;
}

// clang-format off
constexpr Command kSeriesCatalogueCommands[] = {
    {.name = "uv.info", .syntax = "series", .arity = 2,
     .flags = kReadOnly | kNamesSeries | kReadsDirectory | kFast, .keys = kInspectsKey,
     .acl = acl::kHyperLogLog, .forbidden_key = NoKeyIsForbidden, .handler = UvInfo,
     .summary = "Gives a series' policy, today's date in its time zone, its first and last day, "
                "and its size in bytes."},
    {.name = "uv.series", .syntax = "cursor [MATCH pattern] [COUNT count] [CLUSTER]",
     .arity = -2,
     .flags = kReadOnly | kAllShards | kReadsDirectory, .acl = acl::kHyperLogLog,
     .prepare = PrepareListing, .handler = UvSeries,
     .summary = "Lists series a few at a time, as SCAN lists keys. Each is listed once. "
                "With CLUSTER, it lists those of every group."},
};
// clang-format on

}  // namespace

Family SeriesCatalogueCommands() {
  return {"Listing and inspecting series", "hyperloglog", 0, kSeriesCatalogueCommands};
}

}  // namespace footfall::commands
