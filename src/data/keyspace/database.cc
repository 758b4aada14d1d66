#include "data/keyspace/database.h"

#include <algorithm>

#include "base/random.h"

namespace footfall::keyspace {

std::uint64_t Database::ScanShard(std::uint64_t cursor, std::size_t& count,
                                  absl::FunctionRef<void(const Entry&)> visit) {
  const Partition& home = partition(ShardAt(cursor));
  const std::uint64_t shard_start = cursor - cursor % Table::kEnd;
  Table::Position position = cursor % Table::kEnd;
  while (count > 0 && position < Table::kEnd) {
    position = home.table().VisitBucket(position, [&](const Entry& entry) {
      if (count > 0) --count;
      if (!home.HasExpired(entry, context_.expiry_ms) && !home.IsForeign(entry.name()))
        visit(entry);
    });
  }
  return (shard_start + position) % kEndCursor;
}

std::uint64_t Database::Scan(std::uint64_t cursor, std::size_t count,
                             absl::FunctionRef<void(std::string_view)> visit) {
  if (cursor >= kEndCursor) return 0;
  do {
    cursor = ScanShard(cursor, count, [&](const Entry& entry) { visit(entry.name()); });
  } while (cursor != 0 && count > 0);
  return cursor;
}

std::optional<std::string_view> Database::RandomName() {
  // A read-only keyspace cannot remove the expired keys, which may be all that it has.
  int tries_if_read_only = 100;
  while (const std::size_t key_count = keyspace_.UsageOf(index_).keys) {
    Partition& chosen = RandomPartition(key_count);
    Entry& entry = chosen.table().RandomEntry();
    if (chosen.IsForeign(entry.name())) return NameFrom(RandomNumber() % kEndCursor);
    if (!chosen.HasExpired(entry, context_.expiry_ms)) return entry.name();
    if (!keyspace_.is_read_only()) {
      chosen.Expire(entry, context_);
    } else if (--tries_if_read_only == 0) {
      break;
    }
  }
  return std::nullopt;
}

// The first that a scan would give from there, going round if need be.
std::optional<std::string_view> Database::NameFrom(std::uint64_t cursor) {
  std::optional<std::string_view> found;
  if (CountKeys() == 0) return found;
  for (int ends = 0; !found && ends < 2; ends += cursor == 0 ? 1 : 0)
    cursor = Scan(cursor, 1, [&](std::string_view name) { found = name; });
  return found;
}

std::size_t Database::CountKeys() const {
  std::size_t count = keyspace_.UsageOf(index_).keys;
  for (int shard = 0; shard < kShardCount && keyspace_.foreign_slots().any(); ++shard)
    count -= partition(shard).slot_counts().in_foreign_slots();
  return count;
}

std::size_t Database::CountKeysInSlot(int slot) const {
  std::size_t count = 0;
  for (int shard = 0; shard < kShardCount; ++shard)
    count += partition(shard).slot_counts().In(slot);
  return count;
}

std::vector<std::string_view> Database::NamesInSlot(int slot, std::size_t most) const {
  std::vector<std::string_view> names;
  for (int shard = 0; shard < kShardCount; ++shard) {
    Partition& home = partition(shard);
    const std::size_t wanted = std::min(most, names.size() + home.slot_counts().In(slot));
    for (Table::Position position = 0; position < Table::kEnd && names.size() < wanted;) {
      position = home.table().VisitBucket(position, [&](const Entry& entry) {
        if (names.size() < wanted && SlotOf(entry.name()) == slot) names.push_back(entry.name());
      });
    }
  }
  return names;
}

// Weighted by size, since one hash tag can put most keys in one shard.
Partition& Database::RandomPartition(std::size_t key_count) {
  std::size_t rank = RandomNumber() % key_count;
  int shard = 0;
  for (; rank >= partition(shard).table().size(); ++shard) rank -= partition(shard).table().size();
  return partition(shard);
}

}  // namespace footfall::keyspace
