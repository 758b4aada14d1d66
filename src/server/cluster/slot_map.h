// Which group of nodes serves each slot. Every node has the same map, and it never changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::cluster {

struct Node {
  std::string id;  // The SHA-1 of its address, so that all nodes agree on it.
  config::Address address;
};

struct Group {
  std::string name;
  std::vector<config::SlotRange> slots;  // In order, and joined where they touch.
  std::vector<Node> nodes;
};

class SlotMap {
 public:
  // Fails unless each slot is in exactly one group, and each name and node is there once.
  static absl::StatusOr<SlotMap> Create(std::span<const config::ClusterGroup> groups);

  std::span<const Group> groups() const { return groups_; }
  std::size_t GroupOf(int slot) const { return group_of_slot_[slot]; }

 private:
  std::vector<Group> groups_;
  std::vector<std::uint16_t> group_of_slot_;
};

}  // namespace footfall::cluster
