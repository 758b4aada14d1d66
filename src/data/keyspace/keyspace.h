// All keys, split into shards. Each shard has one lock, and a partition of each
// database.
//
// Locking: work out every shard that an operation needs, take them with one ShardLock and hold it
// to the end. Never take one while holding another mutex. No socket or disk I/O happens under it,
// with the exceptions in docs/internals/architecture.md.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "base/keyed_hash.h"
#include "base/memory_account.h"
#include "data/changes/journal.h"
#include "data/keyspace/eviction_policy.h"
#include "data/keyspace/key.h"
#include "data/keyspace/partition.h"
#include "data/keyspace/placement.h"
#include "data/keyspace/shard_mutex.h"
#include "data/keyspace/slot.h"

namespace footfall::keyspace {

class Keyspace {
 public:
  explicit Keyspace(int database_count, bool is_clustered = false);

  int database_count() const { return database_count_; }
  bool is_clustered() const { return rules_.is_clustered; }
  // Each database has a hidden twin, in which a replica gathers a full sync.
  int StagingOf(int database) const { return database_count_ + database; }

  // Needs no lock. The key refers to `name`.
  Key MakeKey(std::string_view name) const {
    return MakeKey(name, is_clustered() ? PlaceInSlot(SlotOf(name)) : PlaceOfKey(name));
  }
  Key MakeKey(std::string_view name, Place place) const {
    return {name, static_cast<std::uint32_t>(hash_(name)), place};
  }

  // Null if there is none. Set it before any key is looked up.
  ExpiryHook* expiry_hook() const { return expiry_hook_.get(); }
  void set_expiry_hook(std::unique_ptr<ExpiryHook> expiry_hook) {
    expiry_hook_ = std::move(expiry_hook);
    rules_.expiry_hook = expiry_hook_.get();
  }

  // See Rules. Reading it needs any lock, and setting it all.
  bool follows_primary() const { return rules_.follows_primary; }
  void set_follows_primary(bool follows) { rules_.follows_primary = follows; }

  // See Rules. These need no lock.
  Tracking tracking() const { return rules_.tracking; }
  void set_eviction_policy(EvictionPolicy policy) { rules_.tracking = TrackingFor(policy); }
  std::size_t sparse_max_bytes() const { return rules_.sparse_max_bytes; }
  void set_sparse_max_bytes(std::size_t bytes) { rules_.sparse_max_bytes = bytes; }

  // Needs no lock. While it is off, only look-ups remove expired keys.
  void set_active_expiry(bool on) { active_expiry_ = on; }

  // Needs no lock. Keys that were flushed no longer count.
  std::size_t allocated_bytes() const { return memory_.bytes(); }

  // Needs that shard's lock.
  Partition& partition(int shard, int database) {
    const std::shared_ptr<Partition>& partition = databases_[database][shard];
    return partition != nullptr ? *partition : CreatePartition(shard, database);
  }

  // Calls `look(const Table&)` under that shard's lock, unless it would have to wait for it.
  template <typename Look>
  void Peek(int shard, int database, Look look) {
    if (!shards_[shard].mutex.TryLock()) return;
    if (const auto& partition = databases_[database][shard]) look(partition->table());
    shards_[shard].mutex.Unlock();
  }

  // These need every lock.
  Usage UsageOf(int database) const;
  Counters counters() const;
  void ResetRemovalCounts();
  void Flush(int database);
  void Swap(int first_database, int second_database);
  // Replaces each database with its twin, or only empties the twins.
  void AdoptStaged();
  void DropStaged();
  // Calls `visit(Partition&)` on those that have been used.
  template <typename Visit>
  void ForEachPartition(Visit visit) {
    for (const Partitions& partitions : std::span(databases_).first(database_count_)) {
      for (const auto& partition : partitions) {
        if (partition != nullptr) visit(*partition);
      }
    }
  }

  // These take what locks they need, so none may be held.

  // Read one shard at a time, so that waiting for one holds up no other.
  std::uint64_t CountChanges();

  // Removes a few expired keys from each shard. True if more may be waiting.
  bool ExpireSome(std::int64_t now_ms, changes::Journal& journal);
  // Frees what Flush took out, which would be too slow under the locks, and returns its bytes.
  std::size_t FreeFlushed();

 private:
  friend class ShardLock;
  friend class Snapshot;
  friend class Watch;

  // Aligned so that two shards' locks never share a cache line.
  struct alignas(64) Shard {
    ShardMutex mutex;
    Counters counters;
    WatchList watches;
  };
  // Each is under its shard's lock, and null until used. A snapshot shares them, and so outlasts a
  // flush or a swap.
  using Partitions = std::array<std::shared_ptr<Partition>, kShardCount>;

  Partition& CreatePartition(int shard, int database);
  void TripWatchesOn(int database, int holding_database);

  const int database_count_;
  Rules rules_;
  MemoryAccount memory_;
  std::array<Shard, kShardCount> shards_;
  // By database, then shard, so that one database's pointers take few cache lines.
  std::vector<Partitions> databases_;
  const KeyedHash hash_;
  std::atomic<bool> active_expiry_ = true;
  std::unique_ptr<ExpiryHook> expiry_hook_;

  std::mutex flushed_mutex_;
  std::vector<std::shared_ptr<Partition>> flushed_;
  std::size_t flushed_bytes_ = 0;
};

}  // namespace footfall::keyspace
