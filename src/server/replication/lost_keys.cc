#include "server/replication/lost_keys.h"

#include <algorithm>
#include <cstddef>

namespace footfall::replication {
namespace {

using keyspace::Entry;
using keyspace::Partition;
using keyspace::Table;

constexpr std::size_t kSampledKeys = 1000;

// 0 for a string that counts nothing.
double CountOf(const keyspace::Value& value) {
  if (const hll::Sketch* sketch = value.sketch())
    return static_cast<double>(sketch->registers().Estimate());
  return value.integer() != nullptr ? std::max(static_cast<double>(*value.integer()), 0.0) : 0;
}

bool IsLost(const Entry& own, int database, keyspace::Keyspace& keyspace) {
  const keyspace::Key key = keyspace.MakeKey(own.name());
  const Entry* staged =
      keyspace.partition(key.shard(), keyspace.StagingOf(database)).table().Find(key);
  return staged == nullptr || 2 * CountOf(staged->value()) < CountOf(own.value());
}

}  // namespace

int PercentOfKeysLostByStaged(keyspace::Keyspace& keyspace, const keyspace::SlotSet& moved,
                              std::int64_t now_ms) {
  std::size_t key_count = 0;
  keyspace.ForEachPartition([&](const Partition& each) { key_count += each.table().size(); });
  // Tables are in the order of their hashes, so the start of each is a fair sample.
  const Table::Position end = Table::kEnd * kSampledKeys / std::max(key_count, kSampledKeys);

  int sampled = 0;
  int lost = 0;
  keyspace.ForEachPartition([&](const Partition& partition) {
    const auto compare = [&](const Entry& entry) {
      if (entry.IsExpired(now_ms) || moved[keyspace::SlotOf(entry.name())]) return;
      ++sampled;
      lost += IsLost(entry, partition.database(), keyspace) ? 1 : 0;
    };
    for (Table::Position at = 0; at < end;) at = partition.table().VisitBucket(at, compare);
  });
  return sampled == 0 ? 0 : 100 * lost / sampled;
}

}  // namespace footfall::replication
