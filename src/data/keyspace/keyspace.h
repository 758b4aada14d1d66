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
#include "data/keyspace/reserved.h"
#include "data/keyspace/shard_mutex.h"
#include "data/keyspace/slot.h"

namespace footfall::keyspace {

class Keyspace {
 public:
  explicit Keyspace(int database_count);

  int database_count() const { return database_count_; }
  // Each database has a hidden twin, in which a replica gathers a full sync.
  int StagingOf(int database) const { return database_count_ + database; }

  // Needs no lock. The key refers to `name`.
  Key MakeKey(std::string_view name) const {
    if (IsReserved(name)) [[unlikely]]
      return MakeKey(name, PlaceOfReserved(name));
    return MakeKey(name, PlaceOfKey(name));
  }
  Key MakeKey(std::string_view name, Place place) const {
    return {name, static_cast<std::uint32_t>(rules_.hash(name)), place};
  }

  // Set them before any key is looked up. They must outlast every use of the keyspace.
  void set_hooks(SeriesHooks* hooks) { rules_.hooks = hooks; }

  // See SeriesHooks. It needs the keys' shards, and is quick where there is nothing to do.
  void ExpireRelated(std::span<const Key> keys, int database, const Context& context) const {
    if (keys.empty() || !rolls_up()) return;
    if (keys.size() > 1 || calendar::MayNameRollUp(keys.front().name))
      rules_.hooks->ExpireRelated(keys, database, context);
  }

  // See Rules. Reading it needs any lock, and setting it all.
  bool is_read_only() const { return rules_.is_read_only; }
  void set_read_only(bool read_only) { rules_.is_read_only = read_only; }

  // See Rules. Reading these needs any lock, and setting them all.
  bool is_clustered() const { return rules_.is_clustered; }
  bool IsForeign(int slot) const { return rules_.has_foreign_slots && rules_.foreign_slots[slot]; }
  const SlotSet& foreign_slots() const { return rules_.foreign_slots; }
  // A keyspace is clustered from the first call on.
  void SetForeignSlots(const SlotSet& slots);

  // See Rules. These need no lock.
  Tracking tracking() const { return rules_.tracking; }
  void set_memory_limit(std::size_t max_bytes, EvictionPolicy policy);
  bool rolls_up() const { return rules_.rolls_up.load(std::memory_order_relaxed); }
  void set_rolls_up(bool rolls_up) { rules_.rolls_up = rolls_up; }
  std::size_t sparse_max_bytes() const { return rules_.sparse_max_bytes; }
  void set_sparse_max_bytes(std::size_t bytes) { rules_.sparse_max_bytes = bytes; }

  // Whether the data is release 0.1's, and still waits for the policies that tell what became of
  // its days. Snapshots pass that on. Reading it needs every lock, and setting it that of shard 0.
  bool lacks_ledgers() const { return lacks_ledgers_; }
  void set_lacks_ledgers(bool lacks) { lacks_ledgers_ = lacks; }

  // See ClockGuard. These need that shard's lock. Until it is set, any time is trusted.
  std::int64_t trusted_time_ms(int shard) const { return shards_[shard].limits.trusted_time_ms; }
  void set_trusted_time_ms(int shard, std::int64_t ms) {
    shards_[shard].limits.trusted_time_ms = ms;
  }

  // See ExpiryLimits. It takes each shard in turn, and is for one thread at a time.
  void SetPolicyLease(std::int64_t end_ms);

  // Needs no lock. While it is off, only look-ups remove expired keys.
  void set_active_expiry(bool on) { active_expiry_ = on; }

  // Needs no lock. Keys that were flushed no longer count.
  std::size_t allocated_bytes() const { return memory_.bytes(); }

  // Whether that many more bytes would be within the limit, or if not, whether keys may be evicted.
  bool HasRoomFor(std::size_t bytes) const {
    return rules_.max_bytes == 0 || allocated_bytes() + bytes <= rules_.max_bytes;
  }
  bool evicts() const { return rules_.evicts; }

  // Needs that shard's lock.
  Partition& partition(int shard, int database) {
    const std::shared_ptr<Partition>& partition = databases_[database][shard];
    return partition != nullptr ? *partition : CreatePartition(shard, database);
  }

  // The same, but null if it has never been used.
  Partition* FindPartition(int shard, int database) { return databases_[database][shard].get(); }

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

  // Builds the directories of those partitions that have none yet, releasing the lock between
  // steps. `give_up` is ShardLock's.
  void BuildDirectories(ShardSet shards, int database, absl::FunctionRef<bool()> give_up);

  // The same for the counts of the slots in database 0.
  void CountSlots();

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
    ExpiryLimits limits;
  };
  // Each is under its shard's lock, and null until used. A snapshot shares them, and so outlasts a
  // flush or a swap.
  using Partitions = std::array<std::shared_ptr<Partition>, kShardCount>;

  Partition& CreatePartition(int shard, int database);
  void TripWatchesOn(int database, int holding_database);

  const int database_count_;
  Rules rules_;
  std::int64_t policy_lease_end_ms_ = INT64_MAX;  // As the shards have it.
  MemoryAccount memory_;
  std::array<Shard, kShardCount> shards_;
  // By database, then shard, so that one database's pointers take few cache lines.
  std::vector<Partitions> databases_;
  std::atomic<bool> active_expiry_ = true;
  bool lacks_ledgers_ = false;

  std::mutex flushed_mutex_;
  std::vector<std::shared_ptr<Partition>> flushed_;
  std::size_t flushed_bytes_ = 0;
};

}  // namespace footfall::keyspace
