#include "data/keyspace/snapshot.h"

#include <utility>

namespace footfall::keyspace {

Snapshot::Snapshot(Keyspace& keyspace) : keyspace_(keyspace), counters_(keyspace.counters()) {
  for (int database = 0; database < keyspace.database_count(); ++database) {
    for (int shard = 0; shard < kShardCount; ++shard) {
      const auto& partition = keyspace.databases_[database][shard];
      if (partition == nullptr) continue;
      partition->BeginSnapshot();
      unfinished_.push_back({shard, database, partition});
      if (!partition->has_reserved()) continue;
      partition->reserved().BeginSnapshot();
      unfinished_.push_back({shard, database, {partition, &partition->reserved()}});
    }
  }
}

Snapshot::~Snapshot() {
  for (const Part& part : unfinished_) {
    const ShardLock lock(keyspace_, OnlyShard(part.shard));
    part.partition->EndSnapshot();
  }
}

// The partitions take turns, so that what each sets aside is soon collected.
std::optional<Snapshot::Batch> Snapshot::Next() {
  if (unfinished_.empty()) return std::nullopt;
  Part part = std::move(unfinished_.front());
  unfinished_.pop_front();

  Batch batch{.database = part.database};
  const ShardLock lock(keyspace_, OnlyShard(part.shard));
  if (part.partition->ContinueSnapshot(batch.keys)) unfinished_.push_back(std::move(part));
  return batch;
}

}  // namespace footfall::keyspace
