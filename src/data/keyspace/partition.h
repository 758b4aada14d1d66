// The keys of one database that fall in one shard, guarded by that shard's lock.
//
// This is the gate that every change passes. It sets an entry aside if a snapshot still needs it,
// trips WATCH, keeps the memory account and the timing wheel right, and counts the change. A
// command logs its own changes; the gate logs the removals that no command asked for.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "base/memory_account.h"
#include "data/keyspace/context.h"
#include "data/keyspace/entry.h"
#include "data/keyspace/expiry_hook.h"
#include "data/keyspace/key.h"
#include "data/keyspace/slot.h"
#include "data/keyspace/table.h"
#include "data/keyspace/timing_wheel.h"
#include "data/keyspace/value.h"
#include "data/keyspace/watch_list.h"

namespace footfall::keyspace {

// Totals since the start.
struct Counters {
  std::uint64_t changes = 0;
  std::uint64_t unasked_changes = 0;  // Those of them that expiry or eviction caused.
  // For INFO, and so reset with it.
  std::uint64_t expired_keys = 0;
  std::uint64_t evicted_keys = 0;
};

struct SketchCounts {
  std::size_t all = 0;
  std::size_t dense = 0;
  std::size_t without_deadline = 0;
};

struct Usage {
  std::size_t keys = 0;
  std::size_t keys_with_deadline = 0;
  std::size_t allocated_bytes = 0;
  SketchCounts sketches;
  __int128 sum_of_deadlines_ms = 0;

  // Of the keys that have a deadline, or 0.
  std::int64_t AverageTtlMs(std::int64_t now_ms) const;
  Usage& operator+=(const Usage& other);
};

// A key as it was when a snapshot began.
struct SavedKey {
  std::string name;
  Value value;
  std::int64_t deadline_ms;
};

// What holds for every partition. Changing it needs every lock, but for the atomic members.
struct Rules {
  std::atomic<Tracking> tracking = Tracking::kRecency;
  std::atomic<std::size_t> sparse_max_bytes = 0;  // For the merges that no command asks for.
  ExpiryHook* expiry_hook = nullptr;
  // A replica hides the keys that have expired, and leaves removing any to its primary.
  bool follows_primary = false;
  bool is_clustered = false;  // Each key is in its slot's shard, and slots are counted.
};

class Partition {
 public:
  Partition(Counters& counters, WatchList& watches, MemoryAccount& memory, const Rules& rules,
            int database)
      : counters_(counters),
        watches_(watches),
        memory_(memory),
        rules_(rules),
        database_(database),
        keys_by_slot_(rules.is_clustered ? kSlotCount / kShardCount : 0) {}

  void set_database(int database) { database_ = database; }
  // For one that has been flushed, and only waits to be freed.
  void LeaveMemoryAccount() { memory_.Set(0); }

  const Table& table() const { return table_; }
  Tracking tracking() const { return rules_.tracking.load(std::memory_order_relaxed); }
  Usage usage() const;
  // In a cluster, for a slot of this shard.
  std::size_t CountKeysInSlot(int slot) const { return keys_by_slot_[slot / kShardCount]; }

  // Null if the key is missing or has expired, in which case it is removed. That may change others
  // too: see ExpiryHook.
  Entry* Find(const Key& key, const Context& context) {
    Entry* entry = table_.FindAndPromote(key);
    if (entry == nullptr || !entry->IsExpired(context.expiry_ms)) return entry;
    if (rules_.follows_primary) return nullptr;
    Expire(*entry, context);
    return table_.FindAndPromote(key);
  }

  Entry& Insert(const Key& key, Value value, std::int64_t deadline_ms);
  Value Remove(Entry& entry);
  void SetDeadline(Entry& entry, std::int64_t deadline_ms);

  // Calls `change(Value&)`.
  template <typename Change>
  void Modify(Entry& entry, Change&& change) {
    AdmitChange(entry);
    const std::size_t bytes_before = entry.value_.allocated_bytes();
    const hll::Encoding encoding_before = entry.value_.encoding();
    std::forward<Change>(change)(entry.value_);
    if (entry.value_.encoding() != encoding_before) [[unlikely]] {
      CountSketch(entry, encoding_before, -1);
      CountSketch(entry, entry.value_.encoding(), +1);
    }
    const std::size_t bytes_after = entry.value_.allocated_bytes();
    if (bytes_after == bytes_before) return;
    entry_bytes_ += bytes_after - bytes_before;
    Account();
  }

  // Not a change: a sketch means the same with its cached count stale or fresh.
  static absl::StatusOr<std::uint64_t> RefreshCount(Entry& entry) {
    return entry.value_.RefreshCount();
  }

  // Removes the entry, unless the expiry hook wants it and cannot take it.
  ExpiryHook::Verdict Expire(Entry& entry, const Context& context);
  // Removes expired keys until none is left or `budget` is spent.
  void ExpireSome(std::int64_t now_ms, int& budget, changes::Journal& journal);

  void Evict(Entry& entry, changes::Journal& journal);
  // There must be one. It is random unless few keys have a deadline, and then they take turns.
  Entry& SomeEntryWithDeadline();

  // From now until EndSnapshot, the present keys can be had from ContinueSnapshot as they are now.
  void BeginSnapshot();
  // Adds a small batch of them to `out`. False once it has given the last.
  bool ContinueSnapshot(std::vector<SavedKey>& out);
  void EndSnapshot();

 private:
  void AdmitChange(Entry& entry) {
    ++counters_.changes;
    if (!watches_.empty()) watches_.Trip(database_, entry.name());
    if (SnapshotNeeds(entry)) [[unlikely]] {
      SaveTo(set_aside_, entry);
    }
  }
  bool SnapshotNeeds(const Entry& entry) const {
    return snapshot_position_ < Table::kEnd && entry.snapshot_epoch_ != snapshot_epoch_;
  }
  void SaveTo(std::vector<SavedKey>& keys, Entry& entry) const;
  std::size_t allocated_bytes() const;
  void Account() { memory_.Set(allocated_bytes()); }
  // For the wheel and the figures, which both depend on the deadline.
  void Track(Entry& entry);
  void Untrack(Entry& entry);
  void CountSketch(const Entry& entry, hll::Encoding encoding, int step);

  Counters& counters_;
  WatchList& watches_;
  MemoryAccount::Share memory_;
  const Rules& rules_;
  int database_;
  std::vector<std::size_t> keys_by_slot_;  // Of this shard's slots.
  Table table_;
  TimingWheel wheel_;
  std::size_t entry_bytes_ = 0;
  SketchCounts sketches_;
  __int128 sum_of_deadlines_ms_ = 0;

  // An entry carries the current epoch if the snapshot has it already, or began before it.
  std::uint32_t snapshot_epoch_ = 0;
  Table::Position snapshot_position_ = Table::kEnd;
  std::vector<SavedKey> set_aside_;
};

}  // namespace footfall::keyspace
