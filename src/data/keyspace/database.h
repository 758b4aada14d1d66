#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "data/keyspace/key_handle.h"
#include "data/keyspace/keyspace.h"
#include "data/keyspace/shard_lock.h"

namespace footfall::keyspace {

// One numbered database at one instant, seen by someone who holds the locks.
class Database {
 public:
  Database(Keyspace& keyspace, int index, const Context& context)
      : keyspace_(keyspace), index_(index), context_(context) {}

  // Needs the key's shard.
  KeyHandle Open(const Key& key) { return {partition(key.shard()), key, context_}; }
  void RemoveIfExpired(const Key& key) { partition(key.shard()).Find(key, context_); }
  KeyHandle Open(std::string_view name, Place place) {
    return Open(keyspace_.MakeKey(name, place));
  }

  // Logs a change that was made to this database, if the context has a journal.
  bool logs() const { return context_.journal != nullptr && context_.journal->enabled(); }
  void Log(std::initializer_list<std::string_view> words) const {
    if (logs()) context_.journal->Add(index_, words);
  }

  // The names that the rest give last until the next change.

  // These are for a cluster, and need the slot's shard. They include keys that have just expired.
  std::size_t CountKeysInSlot(int slot) {
    return partition(slot % kShardCount).CountKeysInSlot(slot);
  }
  std::vector<std::string_view> NamesInSlot(int slot, std::size_t most);

  // Scan's step within one shard, which is all that it needs. `cursor` must be below kEndCursor.
  // It takes the keys that it passes from `count`.
  static constexpr std::uint64_t kEndCursor = kShardCount * Table::kEnd;
  static int ShardAt(std::uint64_t cursor) { return static_cast<int>(cursor / Table::kEnd); }
  std::uint64_t ScanShard(std::uint64_t cursor, std::size_t& count,
                          absl::FunctionRef<void(const Entry&)> visit);

  // The rest need every shard.

  // Visits the live keys among about `count` from `cursor` on, and returns the cursor to go on
  // from, or 0 at the end. A scan from 0 visits exactly once each key that exists throughout,
  // whatever happens between the calls.
  std::uint64_t Scan(std::uint64_t cursor, std::size_t count,
                     absl::FunctionRef<void(std::string_view)> visit);

  std::optional<std::string_view> RandomName();

 private:
  Partition& partition(int shard) { return keyspace_.partition(shard, index_); }
  Partition& RandomPartition(std::size_t key_count);

  Keyspace& keyspace_;
  int index_;
  Context context_;
};

}  // namespace footfall::keyspace
