#include <algorithm>

#include "tools/cluster/actions.h"
#include "tools/cluster/admission.h"
#include "tools/cluster/hash_tags.h"

namespace footfall::cluster_tool {
namespace {

using cluster::Group;
using cluster::SlotMap;
using config::Address;

const Group& GroupIn(const SlotMap& map, std::string_view name) {
  return map.groups()[map.FindGroup(name).value_or(0)];
}

absl::Status JoinAsReplica(Nodes& nodes, const Address& server, const Address& primary,
                           const SlotMap& map) {
  const absl::StatusOr<bool> is_empty =
      CheckEmptyOrFollowing(nodes, server, map.groups()[map.FindNode(server).value().group]);
  if (!is_empty.ok()) return is_empty.status();
  if (*is_empty) {
    FOOTFALL_RETURN_IF_ERROR(
        nodes.Run(server, {"REPLICAOF", primary.host, std::to_string(primary.port)}));
  }
  return nodes.Run(server, {"CLUSTER", "JOIN", server.ToString(), map.Encode()});
}

// The other primaries take it from any of these, so one that is down is no obstacle.
absl::Status Spread(Nodes& nodes, const Survey& survey, const SlotMap& map) {
  absl::Status first_failure = Error("no primary can be reached");
  bool is_taken = false;
  for (const Group& group : survey.map.groups()) {
    const absl::StatusOr<Address> primary = survey.PrimaryOf(group.name);
    if (!primary.ok()) continue;
    const absl::Status status = nodes.Run(*primary, {"PEER", "MAP", map.Encode()});
    is_taken |= status.ok();
    if (!status.ok()) first_failure = status;
  }
  return is_taken ? absl::OkStatus() : first_failure;
}

}  // namespace

absl::Status Create(Nodes& nodes, const Options& options, std::ostream& out) {
  absl::StatusOr<SlotMap> map = SlotMap::Found(options.group, options.nodes);
  if (!map.ok()) return map.status();
  FOOTFALL_RETURN_IF_ERROR(CheckAddresses(*map));
  const Group group = map->groups().front();
  const Address& primary = group.nodes.front().address;
  if (const auto status = nodes.StatusOf(primary); status.ok() && !status->map.empty()) {
    const bool is_same = status->map.groups().size() == 1 &&
                         status->map.groups().front().name == group.name &&
                         std::ranges::equal(status->map.groups().front().nodes, group.nodes, {},
                                            &cluster::Node::id, &cluster::Node::id);
    if (!is_same) return Error("{} is in a cluster already", primary.ToString());
    map = status->map;  // An earlier run was cut short.
  }
  const absl::StatusOr<std::vector<Address>> newcomers = FindNewcomers(nodes, group, *map);
  if (!newcomers.ok()) return newcomers.status();
  for (const Address& node : *newcomers) {
    if (node != primary)
      FOOTFALL_RETURN_IF_ERROR(CheckEmptyOrFollowing(nodes, node, group).status());
  }
  FOOTFALL_RETURN_IF_ERROR(CheckReplicasAreListed(nodes, group));
  if (!options.allow_untagged) FOOTFALL_RETURN_IF_ERROR(CheckHashTags(nodes, primary, out));

  for (const Address& node : *newcomers) {
    FOOTFALL_RETURN_IF_ERROR(node == primary ? nodes.Run(node, {"CLUSTER", "JOIN", node.ToString(),
                                                                map->Encode(), "FIRST"})
                                             : JoinAsReplica(nodes, node, primary, *map));
  }
  out << fmt::format(
      "{} is now a cluster, and group {} has every slot.\n"
      "Switch your applications to cluster clients before you move any.\n",
      primary.ToString(), group.name);
  return absl::OkStatus();
}

absl::Status SetNodes(Nodes& nodes, const Options& options, std::ostream& out) {
  const absl::StatusOr<Survey> survey = Survey::Take(nodes);
  if (!survey.ok()) return survey.status();
  absl::StatusOr<SlotMap> map = survey->map.WithNodes(options.group, options.nodes);
  if (!map.ok()) return map.status();
  FOOTFALL_RETURN_IF_ERROR(CheckAddresses(*map));
  const Group group = GroupIn(*map, options.group);
  const bool is_new = !survey->map.FindGroup(group.name);
  if (!is_new && std::ranges::equal(GroupIn(survey->map, group.name).nodes, group.nodes, {},
                                    &cluster::Node::id, &cluster::Node::id)) {
    map = survey->map;
  }
  const absl::StatusOr<std::vector<Address>> newcomers = FindNewcomers(nodes, group, survey->map);
  if (!newcomers.ok()) return newcomers.status();

  // A group whose every node has been replaced by an empty one starts again with the first.
  const absl::StatusOr<Address> primary = is_new || newcomers->size() == group.nodes.size()
                                              ? group.nodes.front().address
                                              : survey->PrimaryOf(group.name);
  if (!primary.ok()) return primary.status();
  if (const auto present = survey->PrimaryOf(group.name); present.ok() && !map->FindNode(*present))
    return Error("{} is the group's primary; have it FAILOVER first", present->ToString());
  for (const Address& node : *newcomers) {
    const absl::StatusOr<bool> is_empty = CheckEmptyOrFollowing(nodes, node, group);
    if (!is_empty.ok()) return is_empty.status();
    if (node == *primary && !*is_empty) return Error("{} is a replica", node.ToString());
  }

  // A replica takes its map from its primary, which must therefore have it first.
  if (!is_new) FOOTFALL_RETURN_IF_ERROR(Spread(nodes, *survey, *map));
  for (const Address& node : *newcomers) {
    FOOTFALL_RETURN_IF_ERROR(
        node == *primary ? nodes.Run(node, {"CLUSTER", "JOIN", node.ToString(), map->Encode()})
                         : JoinAsReplica(nodes, node, *primary, *map));
    out << fmt::format("{} has joined group {}.\n", node.ToString(), group.name);
  }
  if (is_new) FOOTFALL_RETURN_IF_ERROR(Spread(nodes, *survey, *map));
  if (newcomers->empty())
    out << fmt::format("Group {} has the nodes {}.\n", group.name, fmt::join(options.nodes, " "));
  return absl::OkStatus();
}

absl::Status Remove(Nodes& nodes, const Options& options, std::ostream& out) {
  const absl::StatusOr<Survey> survey = Survey::Take(nodes);
  if (!survey.ok()) return survey.status();
  const absl::StatusOr<SlotMap> map = survey->map.WithNodes(options.group, {});
  if (!map.ok()) return map.status();
  if (const auto primary = survey->PrimaryOf(options.group); primary.ok()) {
    const NodeStatus& status = *survey->StatusOf(*primary);
    if (status.is_busy()) return Error("group {} is {}", options.group, status.Activity());
  }
  FOOTFALL_RETURN_IF_ERROR(Spread(nodes, *survey, *map));
  out << fmt::format("Group {} has left the cluster, and its nodes can be stopped.\n",
                     options.group);
  return absl::OkStatus();
}

}  // namespace footfall::cluster_tool
