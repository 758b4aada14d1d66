#include <charconv>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/glob.h"
#include "base/numbers.h"
#include "base/text.h"
#include "data/persistence/persistence.h"
#include "server/cluster/membership.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/commands/reply_later.h"

namespace footfall::commands {
namespace {

struct ScanPage {
  std::uint64_t next_cursor;
  std::vector<std::string_view> names;
};

ScanPage ScanFrom(Call& call, std::uint64_t cursor, const ScanOptions& options) {
  ScanPage page;
  page.next_cursor = call.database().Scan(cursor, options.count, [&](std::string_view name) {
    if (options.wants_strings && GlobMatches(options.pattern, name)) page.names.push_back(name);
  });
  return page;
}

void Keys(Call& call) {
  if (GlobIsTooComplex(call.arg(1))) return call.reply().Error(kGlobTooComplex);
  call.reply().Strings(ScanFrom(call, 0, {.pattern = call.arg(1), .count = SIZE_MAX}).names);
}

std::optional<std::uint64_t> ReadCursor(Call& call, std::string_view text) {
  std::uint64_t cursor = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), cursor);
  if (error == std::errc() && end == text.data() + text.size()) return cursor;
  return Refuse(call, "ERR invalid cursor");
}

void Scan(Call& call) {
  const std::optional<std::uint64_t> cursor = ReadCursor(call, call.arg(1));
  if (!cursor) return;
  const std::optional<ScanOptions> options = ReadScanOptions(call, {}, /*takes_type=*/true);
  if (!options) return;

  const ScanPage page = ScanFrom(call, *cursor, *options);
  call.reply().Array(2);
  call.reply().Bulk(std::to_string(page.next_cursor));
  call.reply().Strings(page.names);
}

void RandomKey(Call& call) {
  const std::optional<std::string_view> name = call.database().RandomName();
  if (!name) return call.reply().Null();
  call.reply().Bulk(*name);
}

void DbSize(Call& call) {
  call.reply().Integer(static_cast<std::int64_t>(call.database().CountKeys()));
}

// The policies and the slot map are in database 0, which may have been swapped with
// `other_database`. A replay finds the commands for this in what it repeats.
void RestoreServersKeys(Call& call, int other_database = 0) {
  if (call.worker().replaying()) return;
  const Services& services = call.services();
  services.catalogue.RestorePolicies(other_database, call.context());
  cluster::Membership(services.keyspace, services.cluster).RestoreAfterFlush(call.worker().journal);
}

void SwapDb(Call& call) {
  if (RefuseInCluster(call, "SWAPDB")) return;
  const std::optional<std::int64_t> first = ParseInteger(call.arg(1));
  const std::optional<std::int64_t> second = ParseInteger(call.arg(2));
  if (!first || !std::in_range<int>(*first))
    return call.reply().Error("ERR invalid first DB index");
  if (!second || !std::in_range<int>(*second)) {
    return call.reply().Error("ERR invalid second DB index");
  }
  if (std::min(*first, *second) < 0 || std::max(*first, *second) >= call.settings().databases) {
    return call.reply().Error(kNoSuchDatabase);
  }
  call.services().keyspace.Swap(static_cast<int>(*first), static_cast<int>(*second));
  call.LogAsSent();
  if (std::min(*first, *second) == 0)
    RestoreServersKeys(call, static_cast<int>(std::max(*first, *second)));
  call.reply().Ok();
}

void FlushDb(Call& call) {
  if (!IsFlushMode(call.args().subspan(1))) return call.reply().Error(kSyntaxError);
  call.services().keyspace.Flush(call.session().database);
  call.LogAsSent();
  RestoreServersKeys(call);
  call.reply().Ok();
}

void FlushAll(Call& call) {
  if (!IsFlushMode(call.args().subspan(1))) return call.reply().Error(kSyntaxError);
  for (int database = 0; database < call.settings().databases; ++database) {
    call.services().keyspace.Flush(database);
  }
  call.LogAsSent();
  RestoreServersKeys(call);
  if (call.settings().save.empty() || call.worker().replaying()) return call.reply().Ok();

  // The snapshot is emptied too, so that a crash does not bring the keys back. The flush stands
  // whether or not that works. A transaction or script cannot wait for it, and with the log on
  // there is no need to.
  persistence::Saver& saver = call.services().persistence.saver();
  if (call.origin() == Origin::kClient && !call.services().persistence.aof().on()) {
    return saver.Restart([reply = ReplyLater(call)](const absl::Status&) { reply(""); });
  }
  saver.Restart([](const absl::Status&) {});
  call.reply().Ok();
}

// clang-format off
constexpr Command kDatabaseCommands[] = {
    {.name = "keys", .syntax = "pattern", .arity = 2,
     .flags = kReadOnly | kAllShards, .acl = acl::kDangerous, .handler = Keys,
     .summary = "Lists the keys that match a glob. All other commands wait for it: prefer SCAN."},
    {.name = "scan", .syntax = "cursor [MATCH pattern] [COUNT count] [TYPE type]", .arity = -2,
     .flags = kReadOnly | kAllShards, .handler = Scan,
     .summary = "Lists keys a few at a time. From cursor 0 back to 0, a key that exists throughout "
                "is listed exactly once."},
    {.name = "randomkey", .arity = 1,
     .flags = kReadOnly | kAllShards, .handler = RandomKey,
     .summary = "Gives the name of some key."},
    {.name = "dbsize", .arity = 1,
     .flags = kReadOnly | kFast | kAllShards, .handler = DbSize,
     .summary = "Gives the number of keys, which may include some that expired in the last second."},
    {.name = "swapdb", .syntax = "database1 database2", .arity = 3,
     .flags = kWrite | kFast | kAllShards, .acl = acl::kDangerous, .handler = SwapDb,
     .summary = "Exchanges the contents of two databases."},
    {.name = "flushdb", .syntax = "[ASYNC|SYNC]", .arity = -1,
     .flags = kWrite | kAllShards, .acl = acl::kDangerous, .handler = FlushDb,
     .summary = "Deletes the database's keys at once, and frees their memory in the background."},
    {.name = "flushall", .syntax = "[ASYNC|SYNC]", .arity = -1,
     .flags = kWrite | kAllShards, .acl = acl::kDangerous, .handler = FlushAll,
     .summary = "FLUSHDB for every database. With save points, it empties the snapshot too."},
};
// clang-format on

}  // namespace

Family DatabaseCommands() { return {"Databases", "generic", acl::kKeyspace, kDatabaseCommands}; }

}  // namespace footfall::commands
