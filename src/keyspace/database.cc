#include "keyspace/database.h"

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
  while (const std::size_t key_count = keyspace_.UsageOf(index_).keys) {
    Partition& chosen = RandomPartition(key_count);
    Entry& entry = chosen.table().RandomEntry();
    if (!entry.IsExpired(context_.expiry_ms)) return entry.name();
    chosen.Expire(entry, context_);
  }
  return std::nullopt;
}

// Weighted by size, since one hash tag can put most keys in one shard.
Partition& Database::RandomPartition(std::size_t key_count) {
  std::size_t rank = RandomNumber() % key_count;
  int shard = 0;
  for (; rank >= partition(shard).table().size(); ++shard) rank -= partition(shard).table().size();
  return partition(shard);
}

}  // namespace footfall::keyspace
