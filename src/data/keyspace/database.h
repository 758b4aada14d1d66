#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "data/keyspace/key_handle.h"
#include "data/keyspace/keyspace.h"
#include "data/keyspace/removal.h"
#include "data/keyspace/shard_lock.h"

namespace footfall::keyspace {

// One numbered database at one instant, seen by someone who holds the locks.
class Database {
 public:
  Database(Keyspace& keyspace, int index, const Context& context)
      : keyspace_(keyspace), index_(index), context_(context) {}

  Keyspace& keyspace() const { return keyspace_; }
  int index() const { return index_; }
  const Context& context() const { return context_; }
  Database AsStored() const { return {keyspace_, index_, context_.AsStored()}; }

  // These need the key's shard.
  Partition& partition(int shard) const { return keyspace_.partition(shard, index_); }
  // A client finds no reserved key.
  KeyHandle Open(const Key& key) const {
    Partition& home = partition(key.shard());
    const bool is_reserved = key.place.is_reserved && context_.author != Author::kClient;
    return {is_reserved ? home.reserved() : home, key, context_};
  }
  void RemoveIfExpired(const Key& key) const { partition(key.shard()).Find(key, context_); }
  KeyHandle Open(std::string_view name, Place place) const {
    return Open(keyspace_.MakeKey(name, place));
  }

  // Logs a change that was made to this database, if the context has a journal.
  bool logs() const { return context_.journal != nullptr && context_.journal->enabled(); }
  void Log(std::initializer_list<std::string_view> words) const {
    if (logs()) context_.journal->Add(index_, words);
  }
  void LogIncrement(std::string_view name, std::int64_t amount) const {
    if (!logs()) return;
    amount == 1 ? Log({"INCR", name}) : Log({"INCRBY", name, std::to_string(amount)});
  }
  void LogRaised(std::string_view name, std::span<const hll::Register> raised) const {
    if (logs()) context_.journal->AddRaised(index_, name, raised);
  }
  void LogRemoval(std::string_view name) const {
    if (logs()) Log({RemovalCommand(name), name});
  }

  // The names that the rest give last until the next change.

  // These are for a cluster, and need every shard. They include keys that have just expired.
  std::size_t CountKeysInSlot(int slot) const;
  std::vector<std::string_view> NamesInSlot(int slot, std::size_t most) const;

  // A cursor of a scan is a shard times Table::kEnd, plus the position in a table of that shard.
  static constexpr std::uint64_t kEndCursor = kShardCount * Table::kEnd;
  static int ShardAt(std::uint64_t cursor) { return static_cast<int>(cursor / Table::kEnd); }

  // The rest need every shard.

  // Visits the live keys among about `count` from `cursor` on, and returns the cursor to go on
  // from, or 0 at the end. A scan from 0 visits exactly once each key that exists throughout,
  // whatever happens between the calls.
  std::uint64_t Scan(std::uint64_t cursor, std::size_t count,
                     absl::FunctionRef<void(std::string_view)> visit);

  std::optional<std::string_view> RandomName();
  // Without those of foreign slots.
  std::size_t CountKeys() const;

 private:
  // Takes the keys that it passes from `count`.
  std::uint64_t ScanShard(std::uint64_t cursor, std::size_t& count,
                          absl::FunctionRef<void(const Entry&)> visit);
  std::optional<std::string_view> NameFrom(std::uint64_t cursor);
  Partition& RandomPartition(std::size_t key_count);

  Keyspace& keyspace_;
  int index_;
  Context context_;
};

}  // namespace footfall::keyspace
