// The commands that change a cluster. `footfall cluster` sends those of CLUSTER, and nodes send one
// another those of PEER.
#include <string>

#include "base/numbers.h"
#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/commands/reply_later.h"
#include "server/dispatch/replayer.h"
#include "server/dispatch/routing.h"
#include "server/migration/coordinator.h"
#include "server/migration/joining.h"

namespace footfall::commands {
namespace {

using cluster::SlotMap;
using cluster::SlotSet;
using Migration = migration::Coordinator;

template <void (*Handler)(Call&, Migration&)>
void OnNode(Call& call) {
  Migration* migration = call.services().migration;
  if (migration == nullptr || !call.services().cluster.enabled())
    return call.reply().Error(kNotACluster);
  Handler(call, *migration);
}

// Empty for OK.
std::string ErrorOfChange(const absl::Status& status) {
  if (status.ok()) return "";
  return fmt::format("{} {}", absl::IsUnavailable(status) ? "TRYAGAIN" : "ERR", Message(status));
}

void ReplyToChange(Call& call, const absl::Status& status) {
  status.ok() ? call.reply().Ok() : call.reply().Error(ErrorOfChange(status));
}

void ClusterJoin(Call& call) {
  Migration* migration = call.services().migration;
  const std::optional<config::Address> address = config::Address::Parse(call.arg(2));
  const bool is_first = call.args().size() == 5 && EqualsIgnoringCase(call.arg(4), "first");
  if (migration == nullptr) return call.reply().Error(kNotACluster);
  if (!address || (call.args().size() > 4 && !is_first)) return call.reply().Error(kSyntaxError);
  const absl::StatusOr<SlotMap> map = SlotMap::Decode(call.arg(3));
  if (!map.ok()) return ReplyToChange(call, map.status());
  migration->Post([migration, node = *address, map = *map, is_first, reply = ReplyLater(call)] {
    reply(ErrorOfChange(Join(migration->parts(), node, map, is_first)));
  });
}

void ClusterMove(Call& call, Migration& migration) {
  const absl::StatusOr<SlotSet> slots = cluster::ParseSlotSet(call.arg(2));
  ReplyToChange(call, slots.ok() ? migration.BeginMove(*slots, call.arg(3)) : slots.status());
}

void ClusterCancel(Call& call, Migration& migration) {
  call.reply().Integer(migration.CancelMove() ? 1 : 0);
}

void ClusterClaim(Call& call, Migration& migration) {
  const absl::StatusOr<SlotSet> slots = cluster::ParseSlotSet(call.arg(2));
  ReplyToChange(call, slots.ok() ? migration.Claim(*slots) : slots.status());
}

void ClusterPurge(Call& call, Migration& migration) { ReplyToChange(call, migration.Purge()); }

void WriteProgress(resp::Writer& reply, const migration::Progress& move) {
  reply.Map(8);
  reply.Field("id").Bulk(move.id);
  reply.Field("slots").Bulk(cluster::PrintSlotSet(move.slots));
  reply.Field("group").Bulk(move.group);
  reply.Field("step").Bulk(migration::kStepNames[static_cast<int>(move.step)]);
  reply.Field("keys-sent").Integer(static_cast<std::int64_t>(move.keys_sent));
  reply.Field("keys").Integer(static_cast<std::int64_t>(move.key_count));
  reply.Field("paused-ms").Integer(move.paused_ms);
  reply.Field("error").Bulk(move.error);
}

void WriteTransfer(resp::Writer& reply, const cluster::Transfer& transfer) {
  reply.Map(3);
  reply.Field("stage").Bulk(transfer.stage_name());
  reply.Field("slots").Bulk(cluster::PrintSlotSet(transfer.slots));
  reply.Field("group").Bulk(transfer.group);
}

void ClusterStatus(Call& call, Migration& migration) {
  const std::optional<migration::Progress> move = migration.progress();
  const std::shared_ptr<const cluster::Layout> layout = call.services().cluster.layout();
  const replication::Role& role = call.services().replication.role();
  resp::Writer& reply = call.reply();
  reply.Map(11);
  reply.Field("address").Bulk(layout->own_address.ToString());
  const std::optional<config::Address> primary = role.status().primary;
  reply.Field("follows").Bulk(primary ? primary->ToString() : "");
  reply.Field("in-step").Integer(!role.is_replica() || role.is_link_up() ? 1 : 0);
  reply.Field("map").Bulk(layout->map().Encode());
  // Only then may the map be passed on to other nodes.
  reply.Field("map-is-firm").Integer(migration.OwnHello().map.empty() ? 0 : 1);
  reply.Field("served").Bulk(cluster::PrintSlotSet(layout->served));
  reply.Field("keys").Integer(static_cast<std::int64_t>(call.database().CountKeys()));
  reply.Field("foreign-keys").Integer(static_cast<std::int64_t>(CountForeignKeys(call.services())));
  reply.Field("problems").Strings(layout->problems);
  move ? WriteProgress(reply.Field("move"), *move) : reply.Field("move").Null();
  const std::optional<cluster::Transfer>& transfer = layout->record->transfer;
  transfer ? WriteTransfer(reply.Field("transfer"), *transfer) : reply.Field("transfer").Null();
}

void PeerHello(Call& call, Migration& migration) { migration.OwnHello().WriteTo(call.reply()); }

void PeerMap(Call& call, Migration& migration) {
  const absl::StatusOr<SlotMap> map = SlotMap::Decode(call.arg(2));
  ReplyToChange(call, map.ok() ? migration.parts().membership().Merge(*map, call.worker().journal)
                               : map.status());
}

void PeerExpect(Call& call, Migration& migration) {
  const absl::StatusOr<SlotSet> slots = cluster::ParseSlotSet(call.arg(3));
  if (!slots.ok()) return ReplyToChange(call, slots.status());
  if (!config::LooksLikeHost(call.arg(2))) return call.reply().Error(kSyntaxError);
  if (migration.is_moving()) return call.reply().Error("TRYAGAIN it is giving slots away itself");
  const absl::StatusOr<cluster::Transfer> transfer =
      migration.intake().Expect({cluster::Transfer::Stage::kClearing, *slots,
                                 std::string(call.arg(4)), std::string(call.arg(2))},
                                call.arg(5));
  if (!transfer.ok()) return ReplyToChange(call, transfer.status());
  migration.Wake();
  call.reply().Simple(transfer->stage_name());
}

void PeerImport(Call& call, Migration& migration) {
  Replayer replayer(call.services());
  ReplyToChange(call,
                migration.intake().Import(call.arg(2), call.arg(3), [&](resp::Arguments args) {
                  return replayer.RunMoved(args);
                }));
  replayer.Commit();
}

void PeerSeal(Call& call, Migration& migration) {
  ReplyToChange(call, migration.intake().Seal(call.arg(2), call.arg(3)));
}

void PeerSettle(Call& call, Migration& migration) {
  const auto epoch = call.args().size() == 4 ? ParseInteger(call.arg(3)) : std::nullopt;
  if (call.args().size() > 3 && !epoch) return call.reply().Error(kSyntaxError);
  const absl::StatusOr<SlotSet> slots = cluster::ParseSlotSet(call.arg(2));
  if (!slots.ok()) return ReplyToChange(call, slots.status());
  migration.Post([&migration, epoch, slots = *slots, reply = ReplyLater(call)] {
    reply(ErrorOfChange(migration.Settle(slots, epoch)));
  });
}

constexpr Flags kChangesCluster = kWrite | kAllShards;

// clang-format off
constexpr Command kMigrationCommands[] = {
    {.name = "cluster|status", .arity = 2,
     .flags = kAllShards, .handler = OnNode<ClusterStatus>,
     .summary = "Gives this node's map, its problems with other nodes, and how far a move has come."},
    {.name = "cluster|join", .syntax = "address map [FIRST]", .arity = -4,
     .handler = ClusterJoin,
     .summary = "Makes this server that node of the map."},
    {.name = "cluster|move", .syntax = "slots group", .arity = 4,
     .flags = kChangesCluster, .handler = OnNode<ClusterMove>,
     .summary = "Starts moving some of this group's slots to another group."},
    {.name = "cluster|cancel", .arity = 2,
     .flags = kAllShards, .handler = OnNode<ClusterCancel>,
     .summary = "Gives a move up. Answers 0 if there is none, or it is too late."},
    {.name = "cluster|claim", .syntax = "slots", .arity = 3,
     .flags = kChangesCluster, .handler = OnNode<ClusterClaim>,
     .summary = "Gives slots to this group, without moving any key."},
    {.name = "cluster|purge", .arity = 2,
     .flags = kChangesCluster, .handler = OnNode<ClusterPurge>,
     .summary = "Starts dropping the keys here that are in other groups' slots."},
    {.name = "peer|hello", .arity = 2,
     .flags = kWhileLoading | kAllowBusy, .handler = OnNode<PeerHello>,
     .summary = "For nodes: gives this node's role, ports and map."},
    {.name = "peer|map", .syntax = "map", .arity = 3,
     .flags = kChangesCluster, .handler = OnNode<PeerMap>,
     .summary = "For nodes: takes what is newer in that map."},
    {.name = "peer|expect", .syntax = "id slots group policies", .arity = 6,
     .flags = kChangesCluster, .handler = OnNode<PeerExpect>,
     .summary = "For nodes: makes ready for slots that are to move here."},
    {.name = "peer|import", .syntax = "id commands", .arity = 4,
     .flags = kChangesCluster | kSecret, .handler = OnNode<PeerImport>,
     .summary = "For nodes: takes some of their keys or changes."},
    {.name = "peer|seal", .syntax = "id policies", .arity = 4,
     .flags = kChangesCluster, .handler = OnNode<PeerSeal>,
     .summary = "For nodes: notes that all of them have come."},
    {.name = "peer|settle", .syntax = "slots [epoch]", .arity = -3,
     .handler = OnNode<PeerSettle>,
     .summary = "For nodes: answers once the disk and the replicas have those slots."},
};
// clang-format on

}  // namespace

Family MigrationCommands() {
  return {"Changing a cluster", "cluster", 0, kMigrationCommands, kAdmin | kNoScript | kNoMulti};
}

}  // namespace footfall::commands
