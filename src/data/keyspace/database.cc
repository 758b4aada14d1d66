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
      if (!home.HasExpired(entry, context_.expiry_ms)) visit(entry);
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
    if (!chosen.HasExpired(entry, context_.expiry_ms)) return entry.name();
    if (!keyspace_.is_read_only()) {
      chosen.Expire(entry, context_);
    } else if (--tries_if_read_only == 0) {
      break;
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> Database::NamesInSlot(int slot, std::size_t most) {
  std::vector<std::string_view> names;
  const Table& table = partition(slot % kShardCount).table();
  most = std::min(most, CountKeysInSlot(slot));
  for (Table::Position position = 0; position < Table::kEnd && names.size() < most;) {
    position = table.VisitBucket(position, [&](const Entry& entry) {
      if (names.size() < most && SlotOf(entry.name()) == slot) names.push_back(entry.name());
    });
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
