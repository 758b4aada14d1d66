// Gathers what this node hears of its cluster: its group's record, Sentinel's answers, and the
// other nodes' hellos. Each piece of news makes a new Layout.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "server/cluster/hello.h"
#include "server/cluster/layout.h"

namespace footfall::cluster {

// Addresses are as the map spells them.
struct SentinelAnswer {
  config::Address primary;
  std::int64_t epoch = 0;
  std::vector<config::Address> down;

  bool operator==(const SentinelAnswer&) const = default;
};

// Thread-safe; its mutex is a leaf.
class Topology {
 public:
  // `joined_as` is this node's address, if it has joined a cluster. See node_file.h.
  static absl::StatusOr<std::unique_ptr<Topology>> Create(
      const config::Settings& settings, const std::optional<config::Address>& joined_as = {});

  // These take no lock. A server that is in a cluster stays in it.
  bool enabled() const { return enabled_.load(std::memory_order_acquire); }
  std::uint64_t version() const { return version_.load(std::memory_order_acquire); }

  std::shared_ptr<const Layout> layout() const;

  // The map that applies while none is stored. It is empty unless it is from the settings, or the
  // node has joined since its start.
  SlotMap first_map() const;

  // These need every shard lock, so that no command sees the slots change. See membership.h.
  void Enable(const config::Address& own_address, const SlotMap& map);
  void SetRecord(GroupRecord record);

  // Whether Sentinels are named in the settings, but none has yet told of this server's group.
  bool awaits_sentinel() const { return awaits_sentinel_; }
  // For an operator who has it lead without them.
  void StopAwaitingSentinel() { awaits_sentinel_ = false; }

  // This server now follows that primary, or leads its group. That holds until Sentinel has news.
  void NoteOwnRole(const std::optional<config::Address>& primary);

  // The highest epoch among each Sentinel's latest answers wins. So one that lags, or the loss of
  // those that do not, cannot turn the view back.
  void NoteAnswer(std::size_t sentinel, const std::string& group, const SentinelAnswer& answer);

  // What a node has said, or why it has not. For a group that Sentinel does not watch, that also
  // tells which node is the primary.
  void NoteHello(const config::Address& node, const absl::StatusOr<Hello>& hello);

 private:
  struct GroupNews {
    std::map<std::size_t, SentinelAnswer> answers;  // By Sentinel.
    std::optional<SentinelAnswer> best;
    std::optional<config::Address> primary;
  };
  struct NodeNews {
    Hello hello;
    SlotMap map;
    std::string failure;
  };

  Topology() = default;

  // These need the mutex.
  void Publish();
  GroupView ViewOf(const Group& group);
  void FindPrimaryByHellos(const Group& group);
  void CompareMaps(Layout& layout) const;

  std::atomic<bool> enabled_ = false;
  std::atomic<bool> awaits_sentinel_ = false;
  std::atomic<std::uint64_t> version_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const Layout> layout_ = std::make_shared<Layout>();
  config::Address own_address_;
  Ports own_ports_;
  SlotMap first_map_;
  std::shared_ptr<const GroupRecord> record_ = layout_->record;
  // An order to lead or to follow, until there is a map that has that primary.
  std::optional<std::optional<config::Address>> own_role_;
  std::map<std::string, GroupNews> groups_;
  std::map<std::string, NodeNews> nodes_;  // By address.
};

// One thread's copy, which renews itself.
class LayoutView {
 public:
  explicit LayoutView(const Topology& topology) : topology_(topology) {}

  // Good until the next call.
  const Layout& Current() {
    if (const std::uint64_t version = topology_.version(); version != version_) [[unlikely]] {
      version_ = version;
      layout_ = topology_.layout();
    }
    return *layout_;
  }

 private:
  const Topology& topology_;
  std::uint64_t version_ = UINT64_MAX;
  std::shared_ptr<const Layout> layout_;
};

}  // namespace footfall::cluster
