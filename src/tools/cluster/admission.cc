#include "tools/cluster/admission.h"

#include <algorithm>

#include "server/cluster/hosts.h"

namespace footfall::cluster_tool {
namespace {

using cluster::Group;
using cluster::SlotMap;
using config::Address;

absl::Status CheckSettings(Nodes& nodes, const Address& server) {
  const absl::StatusOr<remote::Reply> settings =
      nodes.Call(server, {"CONFIG", "GET", "appendonly", "tls-replication", "port", "tls-port"});
  if (!settings.ok()) return settings.status();
  if (settings->Field("appendonly") != "yes")
    return Error("{} needs the AOF to join: set appendonly to yes for good", server.ToString());
  const bool uses_tls = settings->Field("tls-replication") == "yes";
  if (settings->Field(uses_tls ? "port" : "tls-port") != std::to_string(server.port))
    return absl::OkStatus();
  return Error("{} has tls-replication {}, so give it by its {}", server.ToString(),
               uses_tls ? "on" : "off", uses_tls ? "tls-port" : "plain port");
}

}  // namespace

absl::Status CheckAddresses(const SlotMap& map) {
  std::optional<Address> local;
  std::optional<Address> other;
  for (const Group& group : map.groups()) {
    for (const cluster::Node& node : group.nodes) {
      const std::string& host = node.address.host;
      (host == "localhost" || host == "::1" || host.starts_with("127.") ? local : other) =
          node.address;
    }
  }
  if (!local || !other) return absl::OkStatus();
  return Error(
      "{} cannot reach {}: give each node by an address that all nodes and clients can use",
      other->ToString(), local->ToString());
}

absl::StatusOr<std::vector<Address>> FindNewcomers(Nodes& nodes, const Group& group,
                                                   const SlotMap& known) {
  std::vector<Address> newcomers;
  for (const cluster::Node& node : group.nodes) {
    const std::string name = node.address.ToString();
    const absl::StatusOr<NodeStatus> status = nodes.StatusOf(node.address);
    if (!status.ok() && !absl::IsNotFound(status.status())) return status.status();
    if (!status.ok() || status->map.empty()) {
      FOOTFALL_RETURN_IF_ERROR(CheckSettings(nodes, node.address));
      newcomers.push_back(node.address);
    } else if (!status->map.IsOfSameCluster(known)) {
      return Error("{} is in another cluster", name);
    } else if (status->address != name) {
      return Error("{} is in the cluster already, as {}", name, status->address);
    }
  }
  return newcomers;
}

absl::StatusOr<bool> CheckEmptyOrFollowing(Nodes& nodes, const Address& server,
                                           const Group& group) {
  const absl::StatusOr<remote::Reply> role = nodes.Call(server, {"ROLE"});
  if (!role.ok()) return role.status();
  if (role->elements.size() >= 3 && role->elements[0].text == "slave") {
    const auto primary = Address::Parse(role->elements[1].text, role->elements[2].text);
    if (primary && FindNode(group, *primary)) return false;
    return Error("{} follows a server that is not in group {}", server.ToString(), group.name);
  }
  const absl::StatusOr<remote::Reply> info = nodes.Call(server, {"INFO", "keyspace"});
  if (!info.ok()) return info.status();
  if (info->text.find("keys=") == std::string::npos) return true;
  return Error("{} has keys, and only an empty server or a replica can join a group",
               server.ToString());
}

// By port alone, since the primary may see a replica under another of its addresses.
absl::Status CheckReplicasAreListed(Nodes& nodes, const Group& group) {
  const absl::StatusOr<remote::Reply> role = nodes.Call(group.nodes.front().address, {"ROLE"});
  if (!role.ok() || role->elements.size() != 3) return role.status();
  std::vector<std::string> ports;
  for (const cluster::Node& node : std::span(group.nodes).subspan(1))
    ports.push_back(std::to_string(node.address.port));
  for (const remote::Reply& replica : role->elements[2].elements) {
    const auto listed = std::ranges::find(ports, replica.elements.at(1).text);
    if (listed == ports.end()) {
      return Error("{}:{} is a replica of that server; list it too, or stop it",
                   replica.elements[0].text, replica.elements[1].text);
    }
    ports.erase(listed);
  }
  return absl::OkStatus();
}

}  // namespace footfall::cluster_tool
