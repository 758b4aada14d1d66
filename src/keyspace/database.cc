#include "keyspace/database.h"

#include <algorithm>

#include "base/random.h"

namespace footfall::keyspace {

// A cursor is the shard times Table::kEnd, plus the position in that shard's table.
std::uint64_t Database::Scan(std::uint64_t cursor, std::size_t count,
                             absl::FunctionRef<void(std::string_view)> visit) {
  constexpr std::uint64_t kEndCursor = kShardCount * Table::kEnd;
  for (std::size_t seen = 0; seen < count && cursor < kEndCursor;) {
    const Table& table = partition(static_cast<int>(cursor / Table::kEnd)).table();
    const Table::Position position = cursor % Table::kEnd;
    const Table::Position next = table.VisitBucket(position, [&](const Entry& entry) {
      ++seen;
      if (!entry.IsExpired(context_.expiry_ms)) visit(entry.name());
    });
    cursor += next - position;
  }
  return cursor < kEndCursor ? cursor : 0;
}

std::optional<std::string_view> Database::RandomName() {
  // A replica cannot remove the expired keys, which may be all that it has.
  int tries_on_replica = 100;
  while (const std::size_t key_count = keyspace_.UsageOf(index_).keys) {
    Partition& chosen = RandomPartition(key_count);
    Entry& entry = chosen.table().RandomEntry();
    if (!entry.IsExpired(context_.expiry_ms)) return entry.name();
    if (!keyspace_.follows_primary()) {
      chosen.Expire(entry, context_);
    } else if (--tries_on_replica == 0) {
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
