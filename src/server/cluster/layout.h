// All that a node knows of its cluster at one moment. It never changes: see Topology.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "server/cluster/group_record.h"

namespace footfall::cluster {

// What is known of a group. Its nodes go by their indexes.
struct GroupView {
  std::size_t primary = 0;
  std::int64_t epoch = 0;  // Sentinel raises it with each failover.
  std::set<std::size_t> down;
};

struct Ports {
  int plain = 0;
  int tls = 0;
};

struct Layout {
  // Empty outside a cluster, and on a node that has joined one until it has its data.
  const SlotMap& map() const { return record->map; }
  const Node& PrimaryOf(std::size_t group) const {
    return map().groups()[group].nodes[views[group].primary];
  }
  bool IsOwnGroup(std::size_t group) const { return self && self->group == group; }
  bool IsSelf(const Node& node) const { return node.address == own_address; }

  // Where a client that speaks TLS, or one that does not, finds that node.
  config::Address AddressFor(const Node& node, bool is_tls) const;

  std::shared_ptr<const GroupRecord> record = std::make_shared<GroupRecord>();
  config::Address own_address;
  std::optional<NodeIndex> self;  // Empty if the map does not have this node.
  std::vector<GroupView> views;   // By group.
  // Those that another node's map gives to another group, in the same epoch.
  SlotSet disputed;
  // Those of this node's group, but for any that are lacking, disputed, or known to have gone.
  SlotSet served;
  // For the operator: the nodes that disagree or cannot be asked, and why.
  std::vector<std::string> problems;
  std::map<std::string, Ports> ports;  // By id, of the nodes that have told theirs.
  Ports own_ports;
};

}  // namespace footfall::cluster
