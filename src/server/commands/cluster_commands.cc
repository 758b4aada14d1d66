#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/numbers.h"
#include "base/sha1.h"
#include "formats/resp/info_fields.h"
#include "server/cluster/topology.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/dispatch/routing.h"
#include "server/replication/replication.h"

namespace footfall::commands {
namespace {

using cluster::Group;
using cluster::GroupView;
using cluster::Layout;
using cluster::Node;

template <void (*Handler)(Call&, const Layout&)>
void InCluster(Call& call) {
  if (!call.services().cluster.enabled()) return call.reply().Error(kNotACluster);
  Handler(call, call.layout());
}

// A node that has joined a cluster has its map with its data.
template <void (*Handler)(Call&, const Layout&)>
void WithMap(Call& call, const Layout& layout) {
  if (layout.map().empty()) return call.reply().Error("CLUSTERDOWN This node has no slot map yet");
  Handler(call, layout);
}

// The indexes of a group's nodes, with the primary first.
std::vector<std::size_t> PrimaryFirst(const Group& group, const GroupView& view) {
  std::vector<std::size_t> order = {view.primary};
  for (std::size_t index = 0; index < group.nodes.size(); ++index) {
    if (index != view.primary) order.push_back(index);
  }
  return order;
}

void ClusterInfo(Call& call, const Layout& layout) {
  cluster::SlotSet assigned;
  cluster::SlotSet failed = layout.disputed | layout.record->lacking;
  std::size_t nodes = 0;
  std::size_t groups_with_slots = 0;
  std::int64_t epoch = 0;
  for (std::size_t index = 0; const Group& group : layout.map().groups()) {
    const GroupView& view = layout.views[index++];
    assigned |= group.slots;
    nodes += group.nodes.size();
    groups_with_slots += group.slots.any() ? 1 : 0;
    epoch = std::max(epoch, view.epoch);
    if (view.down.contains(view.primary)) failed |= group.slots;
  }
  resp::InfoFields info;
  // A group serves its slots whatever happens to the others.
  info.Add("cluster_state", layout.map().empty() ? "fail" : "ok");
  info.Add("cluster_slots_assigned", assigned.count());
  info.Add("cluster_slots_ok", (assigned & ~failed).count());
  info.Add("cluster_slots_pfail", 0);
  info.Add("cluster_slots_fail", failed.count());
  info.Add("cluster_known_nodes", nodes);
  info.Add("cluster_size", groups_with_slots);
  info.Add("cluster_current_epoch", epoch);
  info.Add("cluster_my_epoch", layout.self ? layout.views[layout.self->group].epoch : 0);
  info.Add("cluster_foreign_keys", CountForeignKeys(call.services()));
  info.Add("cluster_map_epoch", layout.map().epoch());
  info.Add("cluster_slots_disputed", layout.disputed.count());
  call.reply().Verbatim(info.ToText());
}

// ID ADDRESS@BUS-PORT FLAGS PRIMARY PING-SENT PONG-RECEIVED EPOCH LINK SLOTS. There is no bus.
std::string NodeLine(const Layout& layout, bool is_tls, const Group& group, const GroupView& view,
                     std::size_t index) {
  const Node& node = group.nodes[index];
  const bool is_primary = index == view.primary;
  const bool is_down = view.down.contains(index);
  std::string line = fmt::format(
      "{} {}@0 {}{}{} {} 0 0 {} {}", node.id, layout.AddressFor(node, is_tls).ToString(),
      layout.IsSelf(node) ? "myself," : "", is_primary ? "master" : "slave", is_down ? ",fail" : "",
      is_primary ? "-" : group.nodes[view.primary].id, view.epoch,
      is_down ? "disconnected" : "connected");
  if (!is_primary) return line;
  for (const auto [first, last] : cluster::RangesOf(group.slots)) {
    line += first == last ? fmt::format(" {}", first) : fmt::format(" {}-{}", first, last);
  }
  return line;
}

void ClusterNodes(Call& call, const Layout& layout) {
  std::string text;
  for (std::size_t index = 0; const Group& group : layout.map().groups()) {
    const GroupView& view = layout.views[index++];
    for (const std::size_t node : PrimaryFirst(group, view)) {
      text += NodeLine(layout, call.session().peer.is_tls, group, view, node) + '\n';
    }
  }
  call.reply().Verbatim(text);
}

void ClusterSlots(Call& call, const Layout& layout) {
  std::vector<config::SlotRange> ranges;
  for (const Group& group : layout.map().groups()) {
    std::ranges::copy(cluster::RangesOf(group.slots), std::back_inserter(ranges));
  }
  std::ranges::sort(ranges, {}, &config::SlotRange::first);

  resp::Writer& reply = call.reply();
  reply.Array(ranges.size());
  for (const auto [first, last] : ranges) {
    const Group& group = layout.map().groups()[layout.map().GroupOf(first)];
    const GroupView& view = layout.views[layout.map().GroupOf(first)];
    std::vector<std::size_t> nodes = PrimaryFirst(group, view);
    std::erase_if(nodes,
                  [&](auto node) { return node != view.primary && view.down.contains(node); });
    reply.Array(2 + nodes.size());
    reply.Integer(first);
    reply.Integer(last);
    for (const std::size_t index : nodes) {
      reply.Array(4);
      reply.Bulk(group.nodes[index].address.host);
      reply.Integer(layout.AddressFor(group.nodes[index], call.session().peer.is_tls).port);
      reply.Bulk(group.nodes[index].id);
      reply.Map(0);
    }
  }
}

void ClusterShards(Call& call, const Layout& layout) {
  resp::Writer& reply = call.reply();
  const replication::Offset own_offset = call.services().replication.feed().status().end;
  reply.Array(layout.map().groups().size());
  for (std::size_t group_index = 0; const Group& group : layout.map().groups()) {
    const GroupView& view = layout.views[group_index++];
    reply.Map(2);
    reply.Field("slots").Array(2 * cluster::RangesOf(group.slots).size());
    for (const auto [first, last] : cluster::RangesOf(group.slots)) {
      reply.Integer(first);
      reply.Integer(last);
    }
    reply.Field("nodes").Array(group.nodes.size());
    for (const std::size_t index : PrimaryFirst(group, view)) {
      const Node& node = group.nodes[index];
      const bool is_tls = call.session().peer.is_tls;
      reply.Map(7);
      reply.Field("id").Bulk(node.id);
      reply.Field(is_tls ? "tls-port" : "port").Integer(layout.AddressFor(node, is_tls).port);
      reply.Field("ip").Bulk(node.address.host);
      reply.Field("endpoint").Bulk(node.address.host);
      reply.Field("role").Bulk(index == view.primary ? "master" : "replica");
      reply.Field("replication-offset").Integer(layout.IsSelf(node) ? own_offset : 0);
      reply.Field("health").Bulk(view.down.contains(index) ? "fail" : "online");
    }
  }
}

void ClusterMyId(Call& call, const Layout& layout) {
  call.reply().Bulk(Sha1Hex(layout.own_address.ToString()));
}

void ClusterKeySlot(Call& call, const Layout& /*layout*/) {
  call.reply().Integer(keyspace::SlotOf(call.arg(2)));
}

bool IsSlot(std::int64_t number) { return number >= 0 && number < keyspace::kSlotCount; }

void ClusterCountKeysInSlot(Call& call, const Layout& /*layout*/) {
  const std::optional<std::int64_t> slot = ReadInteger(call, call.arg(2));
  if (!slot) return;
  if (!IsSlot(*slot)) return call.reply().Error("ERR Invalid slot");
  call.reply().Integer(
      static_cast<std::int64_t>(call.database().CountKeysInSlot(static_cast<int>(*slot))));
}

void ClusterGetKeysInSlot(Call& call, const Layout& /*layout*/) {
  const std::optional<std::int64_t> slot = ReadInteger(call, call.arg(2));
  const std::optional<std::int64_t> most = slot ? ReadInteger(call, call.arg(3)) : std::nullopt;
  if (!most) return;
  if (!IsSlot(*slot) || *most < 0) return call.reply().Error("ERR Invalid slot or number of keys");
  call.reply().Strings(call.database().NamesInSlot(static_cast<int>(*slot), *most));
}

template <bool FromReplica>
void SetReadsFromReplica(Call& call, const Layout& /*layout*/) {
  call.session().reads_from_replica = FromReplica;
  call.reply().Ok();
}

// clang-format off
constexpr Command kClusterCommands[] = {
    {.name = "cluster|info", .arity = 2,
     .flags = kAllShards, .handler = InCluster<ClusterInfo>,
     .summary = "Gives the cluster's size and health, and the keys here that are not this group's."},
    {.name = "cluster|nodes", .arity = 2,
     .handler = InCluster<WithMap<ClusterNodes>>,
     .summary = "Lists the nodes, with their roles and slots."},
    {.name = "cluster|slots", .arity = 2,
     .handler = InCluster<WithMap<ClusterSlots>>,
     .summary = "Lists the ranges of slots, each with its primary and replicas."},
    {.name = "cluster|shards", .arity = 2,
     .handler = InCluster<WithMap<ClusterShards>>,
     .summary = "Lists the groups, each with its slots and nodes."},
    {.name = "cluster|myid", .arity = 2,
     .handler = InCluster<ClusterMyId>,
     .summary = "Gives this node's id."},
    {.name = "cluster|keyslot", .syntax = "key", .arity = 3,
     .handler = InCluster<ClusterKeySlot>,
     .summary = "Gives a key's slot."},
    {.name = "cluster|countkeysinslot", .syntax = "slot", .arity = 3,
     .flags = kAllShards, .handler = InCluster<ClusterCountKeysInSlot>,
     .summary = "Gives the number of keys that this node has in a slot."},
    {.name = "cluster|getkeysinslot", .syntax = "slot count", .arity = 4,
     .flags = kAllShards, .handler = InCluster<ClusterGetKeysInSlot>,
     .summary = "Lists up to that many of them."},
    {.name = "readonly", .arity = 1,
     .flags = kFast, .acl = acl::kConnection, .handler = InCluster<SetReadsFromReplica<true>>,
     .summary = "Lets this connection read from a replica, instead of being sent to its primary."},
    {.name = "readwrite", .arity = 1,
     .flags = kFast, .acl = acl::kConnection, .handler = InCluster<SetReadsFromReplica<false>>,
     .summary = "Undoes READONLY."},
};
// clang-format on

}  // namespace

Family ClusterCommands() { return {"Cluster", "cluster", 0, kClusterCommands, kWhileLoading}; }

}  // namespace footfall::commands
