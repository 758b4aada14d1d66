// All keys, split into shards by hash slot. Each shard has one lock, and a partition of each
// database.
//
// Locking: work out every shard that an operation needs, take them with one ShardLock and hold it
// to the end. Every other mutex is a leaf. No socket or disk I/O happens under a ShardLock.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "keyspace/key.h"
#include "keyspace/partition.h"

namespace footfall::keyspace {

class Keyspace {
 public:
  explicit Keyspace(int database_count);

  int database_count() const { return static_cast<int>(shards_[0].partitions.size()); }

  // Needs no lock. The key refers to `name`.
  Key MakeKey(std::string_view name) const;

  // Needs that shard's lock.
  Partition& partition(int shard, int database) {
    const std::shared_ptr<Partition>& partition = shards_[shard].partitions[database];
    return partition != nullptr ? *partition : CreatePartition(shard, database);
  }

  // These need every lock.
  Usage UsageOf(int database) const;
  Counters counters() const;
  void Flush(int database);
  void Swap(int first_database, int second_database);
  std::uint64_t RandomNumber();

  // These take what locks they need, so none may be held.

  // Removes a few expired keys from each shard. True if more may be waiting.
  bool ExpireSome(std::int64_t now_ms);
  // Frees what Flush took out, which would be too slow under the locks.
  void FreeFlushed();

 private:
  friend class ShardLock;
  friend class Snapshot;

  // Aligned so that two shards' locks never share a cache line.
  struct alignas(64) Shard {
    std::mutex mutex;
    Counters counters;
    // By database; null until used. A snapshot shares them, and so outlasts a flush or a swap.
    std::vector<std::shared_ptr<Partition>> partitions;
  };

  Partition& CreatePartition(int shard, int database);

  std::array<Shard, kShardCount> shards_;
  const std::uint64_t hash_seed_;
  std::uint64_t random_numbers_drawn_ = 0;

  std::mutex flushed_mutex_;
  std::vector<std::shared_ptr<Partition>> flushed_;
};

// Holds a set of shards. They are taken in ascending order, which rules out deadlock.
class ShardLock {
 public:
  ShardLock(Keyspace& keyspace, ShardSet shards) : keyspace_(keyspace), shards_(shards) {
    for (ShardSet rest = shards_; rest != 0; rest &= rest - 1) {
      if (LowestMutex(rest).try_lock()) continue;
      waited_ = true;
      LowestMutex(rest).lock();
    }
  }
  ShardLock(const ShardLock&) = delete;
  ShardLock& operator=(const ShardLock&) = delete;
  ~ShardLock() {
    for (ShardSet rest = shards_; rest != 0; rest &= rest - 1) LowestMutex(rest).unlock();
  }

  // Whether another thread was in the way, so that a time read earlier may be old.
  bool waited() const { return waited_; }

 private:
  std::mutex& LowestMutex(ShardSet set) { return keyspace_.shards_[std::countr_zero(set)].mutex; }

  Keyspace& keyspace_;
  const ShardSet shards_;
  bool waited_ = false;
};

}  // namespace footfall::keyspace
