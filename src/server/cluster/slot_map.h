// Which group of nodes serves each slot.
//
// Each slot and each group carries the epoch of its last change, and two maps merge by taking the
// later of each. Only a slot's owner gives it away, so changes that different groups make at the
// same time do not collide, and nobody has to agree on their order. As text:
//
//   cluster ID
//   group NAME EPOCH [NODE...]     A group with no nodes has been removed.
//   slots SLOTS NAME EPOCH
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/cluster/slot_set.h"
#include "server/config/settings.h"

namespace footfall::cluster {

using Epoch = std::int64_t;  // 0 for what comes from the settings.

struct Node {
  std::string id;  // The SHA-1 of its address, so that all nodes agree on it.
  config::Address address;
};

struct Group {
  std::string name;
  SlotSet slots;
  std::vector<Node> nodes;
  Epoch epoch = 0;  // Of its list of nodes.
};

// Where a node is in the slot map.
struct NodeIndex {
  std::size_t group;
  std::size_t node;
};

// Unless it is empty, each slot is in exactly one group, and each name and node is there once.
class SlotMap {
 public:
  // From the settings.
  static absl::StatusOr<SlotMap> Create(std::span<const config::ClusterGroup> groups);
  // For a new cluster, whose one group has every slot.
  static absl::StatusOr<SlotMap> Found(std::string_view group, std::span<const std::string> nodes);
  // It accepts untrusted text.
  static absl::StatusOr<SlotMap> Decode(std::string_view text);
  std::string Encode() const;

  bool empty() const { return groups_.empty(); }
  bool IsOfSameCluster(const SlotMap& other) const;
  // The latest of all its parts.
  Epoch epoch() const;
  std::span<const Group> groups() const { return groups_; }
  std::optional<std::size_t> FindGroup(std::string_view name) const;
  std::optional<NodeIndex> FindNode(const config::Address& address) const;

  // It must not be empty for these two.
  std::size_t GroupOf(int slot) const { return owners_[slot].group; }
  Epoch EpochOf(int slot) const { return owners_[slot].epoch; }

  // These start a new epoch.
  void Assign(const SlotSet& slots, std::size_t group);
  // Adds the group if it is new, and removes it if there are no nodes. The words are untrusted.
  absl::StatusOr<SlotMap> WithNodes(std::string_view group,
                                    std::span<const std::string> nodes) const;

  // Empty if the other has nothing newer. It fails if the two cannot be one map.
  absl::StatusOr<std::optional<SlotMap>> MergedWith(const SlotMap& other) const;
  // The slots that the other gives to another group, in the same epoch or in a later one.
  struct Differences {
    SlotSet disputed;
    SlotSet outdated;
  };
  Differences CompareWith(const SlotMap& other) const;

 private:
  struct Owner {
    std::size_t group;
    Epoch epoch;
  };

  // A map's parts by name, before they have been checked together.
  struct Draft;
  static absl::StatusOr<SlotMap> Build(const Draft& draft);
  Draft ToDraft() const;
  bool IsBehind(const SlotMap& other) const;

  std::string id_;
  std::vector<Group> groups_;
  std::map<std::string, Epoch> removed_;  // Or a merge would bring them back.
  std::vector<Owner> owners_;             // By slot.
};

}  // namespace footfall::cluster
