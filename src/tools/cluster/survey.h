// What the nodes of a cluster say of it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "server/cluster/slot_map.h"
#include "tools/client/client.h"

namespace footfall::cluster_tool {

// A node's answer to CLUSTER STATUS.
struct NodeStatus {
  struct Move {
    std::string id;
    std::string slots;
    std::string group;
    std::string step;
    std::int64_t keys_sent = 0;
    std::int64_t keys = 0;
    std::int64_t paused_ms = 0;
    std::string error;
  };
  struct Transfer {
    std::string stage;
    std::string slots;
    std::string group;
  };

  bool is_primary() const { return !follows; }
  bool is_moving() const { return move && move->step != "ended"; }
  bool is_busy() const { return is_moving() || transfer; }
  // What it is busy with, as a phrase.
  std::string Activity() const;

  std::string address;  // As the map spells it.
  std::optional<config::Address> follows;
  bool is_in_step = false;
  cluster::SlotMap map;
  bool is_map_firm = false;
  cluster::SlotSet served;
  std::int64_t keys = 0;
  std::int64_t foreign_keys = 0;
  std::vector<std::string> problems;
  std::optional<Move> move;
  std::optional<Transfer> transfer;
};

// Connections to any nodes, all with one login.
class Nodes {
 public:
  explicit Nodes(importer::Endpoint login) : login_(std::move(login)) {}

  // The one that the flags name.
  config::Address entry() const { return {login_.host, login_.port}; }

  // An error reply is a failure too, and TRYAGAIN is kUnavailable. Each starts with the address.
  absl::StatusOr<remote::Reply> Call(const config::Address& node, const remote::Words& command);
  absl::Status Run(const config::Address& node, const remote::Words& command) {
    return Call(node, command).status();
  }

  // Fails with kNotFound for a server that is in no cluster.
  absl::StatusOr<NodeStatus> StatusOf(const config::Address& node);

  // The map has one port of each node, which may not be the one that speaks this login's protocol.
  absl::Status LearnPorts(const config::Address& node);

 private:
  importer::Endpoint login_;
  std::map<std::string, importer::Client> clients_;  // By address.
  std::map<std::string, int> ports_;                 // By id.
};

// Every node, asked once.
struct Survey {
  static absl::StatusOr<Survey> Take(Nodes& nodes);

  // Fails unless the group exists, and exactly one of its nodes says that it is the primary.
  absl::StatusOr<config::Address> PrimaryOf(std::string_view group) const;
  const absl::StatusOr<NodeStatus>& StatusOf(const config::Address& node) const {
    return statuses.at(node.ToString());
  }

  cluster::SlotMap map;  // The newest of the primaries' maps.
  std::map<std::string, absl::StatusOr<NodeStatus>> statuses;
};

}  // namespace footfall::cluster_tool
