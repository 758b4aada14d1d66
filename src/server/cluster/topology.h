// The slot map, this server's place in it, and each group's present primary.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "base/status.h"
#include "server/cluster/hosts.h"
#include "server/cluster/slot_map.h"

namespace footfall::cluster {

// What is known of a group. Its nodes go by their indexes.
struct GroupView {
  std::size_t primary = 0;
  std::int64_t epoch = 0;  // Sentinel raises it with each failover.
  std::set<std::size_t> down;
};

// Thread-safe; its mutex is a leaf.
class Topology {
 public:
  // Null if cluster-enabled is off.
  static absl::StatusOr<std::unique_ptr<Topology>> Create(const config::Settings& settings);

  const SlotMap& map() const { return map_; }
  NodeIndex own_index() const { return own_index_; }
  const Group& own_group() const { return map_.groups()[own_index_.group]; }
  const Node& self() const { return own_group().nodes[own_index_.node]; }

  // Takes no lock.
  const Node& PrimaryOf(std::size_t group) const {
    return map_.groups()[group].nodes[primaries_[group].load(std::memory_order_relaxed)];
  }
  GroupView ViewOf(std::size_t group) const;

  // Whether Sentinels are named in the settings, but none has yet told of this server's group.
  bool awaits_sentinel() const { return awaits_sentinel_; }

  // This server now follows that primary, or leads its group. That holds until Sentinel has news.
  void NoteOwnRole(const std::optional<config::Address>& primary);

  // For an operator who has it lead without them.
  void StopAwaitingSentinel() { awaits_sentinel_ = false; }

  // The highest epoch among each Sentinel's latest answers wins. So one that lags, or the loss of
  // those that do not, cannot turn the view back.
  void NoteAnswer(std::size_t sentinel, std::size_t group, const GroupView& answer);

 private:
  struct Knowledge {
    std::map<std::size_t, GroupView> answers;  // By Sentinel.
    std::optional<GroupView> best;
  };

  Topology(SlotMap map, NodeIndex own_index, bool has_sentinels);

  const SlotMap map_;
  const NodeIndex own_index_;
  std::vector<std::atomic<std::size_t>> primaries_;  // By group.
  std::atomic<bool> awaits_sentinel_;
  mutable std::mutex mutex_;
  std::vector<Knowledge> knowledge_;  // The same.
};

}  // namespace footfall::cluster
