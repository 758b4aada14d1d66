#include "server/commands/series/listing.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "base/glob.h"
#include "base/numbers.h"
#include "base/text.h"
#include "server/acl/key_rights.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/other_groups.h"
#include "server/commands/series/reading.h"
#include "server/dispatch/errors.h"

namespace footfall::commands {
namespace {

using keyspace::Database;
using keyspace::Table;

std::optional<std::uint64_t> ParseSeriesCursor(std::string_view text) {
  const std::int64_t cursor = ParseInteger(text).value_or(-1);
  if (cursor < 0 || std::cmp_greater_equal(cursor, Database::kEndCursor)) return {};
  return cursor;
}

// The other options come in pairs.
bool EndsWithCluster(resp::Arguments args) {
  return args.size() % 2 == 1 && EqualsIgnoringCase(args.back(), "cluster");
}

bool MayReadSomeSketch(const acl::User& user, const keyspace::Prefix& prefix) {
  if (user.unrestricted()) return prefix.has_sketch();
  for (const RunMap::Run& run : prefix.keys().runs() | std::views::reverse) {
    for (const calendar::Spelling spelling : series::kSpellings) {
      for (int number = run.last;
           (run.value & keyspace::SketchBit(spelling)) != 0 && number >= run.first; --number) {
        if (user.MayAccess(KeyName(prefix.name(), series::Measure::kVisitors,
                                   calendar::Span::FromNumber(number), spelling),
                           acl::Access::kRead))
          return true;
      }
    }
  }
  return false;
}

bool IsListed(const keyspace::Prefix& prefix, std::string_view glob, const acl::User& user) {
  return prefix.name().size() <= keyspace::kMaxSeriesNameBytes &&
         GlobMatches(glob, prefix.name()) && MayReadSomeSketch(user, prefix);
}

template <typename Names>
void ReplyWithNames(Call& call, std::uint64_t next_cursor, const Names& names) {
  call.reply().Array(2);
  call.reply().Bulk(std::to_string(next_cursor % Database::kEndCursor));
  call.reply().Strings(names);
}

void ListSomeOfShard(Call& call, std::uint64_t cursor, const ScanOptions& options) {
  // A call holds a shard, so it looks at no more prefixes than this, whatever its COUNT.
  constexpr std::size_t kMostPrefixesPerCall = 10'000;
  keyspace::Partition& partition = call.database().partition(Database::ShardAt(cursor));
  const auto& directory = partition.directory().table();
  std::vector<std::string_view> names;
  const Table::Position start = cursor % Table::kEnd;
  Table::Position at = start;
  for (std::size_t seen = 0;
       seen < std::min(options.count, kMostPrefixesPerCall) && at < Table::kEnd;) {
    at = directory.VisitBucket(at, [&](const keyspace::Prefix& prefix) {
      ++seen;
      if (IsListed(prefix, options.pattern, *call.session().user) &&
          !partition.IsForeign(prefix.name()))
        names.push_back(prefix.name());
    });
  }
  ReplyWithNames(call, cursor - start + at, names);
}

// False if it has replied with an error.
bool ListShardHere(Call& call, const acl::User& user, int shard, std::string_view glob,
                   const cluster::SlotSet& slots, std::vector<std::string>& names) {
  const bool has_all = ReaderFor(call).ForEachPrefix(shard, [&](const keyspace::Prefix& prefix) {
    if (IsListed(prefix, glob, user) && slots[keyspace::SlotOf(prefix.name())])
      names.emplace_back(prefix.name());
  });
  if (!has_all) call.reply().Error(kBusy);
  return has_all;
}

// A series is in the same shard on any node, but a place within a shard means nothing to another.
// So each call takes a whole shard, and slots that move between calls do no harm.
void ListShardOfCluster(Call& call, int shard, std::string_view glob) {
  gathering::Gathering& gathering = *call.gathering();
  const acl::User& user = *call.session().user;
  const auto inquiries = gathering.AskEveryGroup(
      {"PEER", "SERIES", acl::DescribeKeyRights(user), std::to_string(shard), std::string(glob)});
  std::vector<std::string> names;
  if (!inquiries || !ListShardHere(call, user, shard, glob, *gathering.ReadAllHere(), names))
    return;
  for (gathering::Inquiry* inquiry : *inquiries) {
    const std::vector<remote::Reply>& parts = inquiry->Answer()->elements;
    if (parts.size() != 2) return gathering.NoteMalformedAnswer(inquiry->source());
    for (const remote::Reply& name : parts[1].elements) names.push_back(name.text);
  }
  ReplyWithNames(call, static_cast<std::uint64_t>(shard + 1) * Table::kEnd, names);
}

}  // namespace

void PrepareListing(Request& request, Worker& worker) {
  const std::uint64_t cursor = ParseSeriesCursor(request.args[1]).value_or(0);
  const bool gathers = EndsWithCluster(request.args) && worker.services.cluster.enabled();
  request.shards = gathers ? 0 : keyspace::OnlyShard(Database::ShardAt(cursor));
}

void UvSeries(Call& call) {
  const std::optional<std::uint64_t> cursor = ParseSeriesCursor(call.arg(1));
  if (!cursor) return call.reply().Error("ERR invalid cursor");
  const bool wants_cluster = EndsWithCluster(call.args());
  const std::optional<ScanOptions> options =
      ReadScanOptions(call, {.count = 256}, /*takes_type=*/false, wants_cluster ? 1 : 0);
  if (!options) return;
  if (!wants_cluster || !call.services().cluster.enabled())
    return ListSomeOfShard(call, *cursor, *options);
  if (call.gathering() == nullptr)
    return call.reply().Error("CROSSSLOT A transaction or a script cannot list other groups");
  ListShardOfCluster(call, Database::ShardAt(*cursor), options->pattern);
}

void PeerSeries(Call& call) {
  const std::shared_ptr<const acl::User> user = ReadAskingUser(call);
  if (user == nullptr) return;
  const std::int64_t shard = ParseInteger(call.arg(3)).value_or(-1);
  if (shard < 0 || shard >= keyspace::kShardCount) return call.reply().Error("ERR invalid shard");
  if (GlobIsTooComplex(call.arg(4))) return call.reply().Error(kGlobTooComplex);
  const cluster::SlotSet* slots = ReadOwnSlots(call);
  std::vector<std::string> names;
  if (slots == nullptr ||
      !ListShardHere(call, *user, static_cast<int>(shard), call.arg(4), *slots, names))
    return;
  call.reply().Array(2);
  call.reply().Bulk(cluster::PrintSlotSet(*slots));
  call.reply().Strings(names);
  CheckAnswerFits(call);
}

}  // namespace footfall::commands
