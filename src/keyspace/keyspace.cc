#include "keyspace/keyspace.h"

#include <random>
#include <utility>

#include <absl/hash/hash.h>

#include "keyspace/slot.h"

namespace footfall::keyspace {
namespace {

// Day keys all expire at midnight. This many hold a lock for some tens of microseconds.
constexpr int kExpiryStepKeys = 128;

std::uint64_t RandomSeed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

Keyspace::Keyspace(int database_count) : hash_seed_(RandomSeed()) {
  for (Shard& shard : shards_) shard.partitions.resize(database_count);
}

Key Keyspace::MakeKey(std::string_view name) const {
  // The seed keeps clients from choosing names that collide.
  const std::uint64_t hash = absl::HashOf(hash_seed_, name);
  return {.name = name, .hash = static_cast<std::uint32_t>(hash >> 32), .slot = SlotOf(name)};
}

Partition& Keyspace::CreatePartition(int shard, int database) {
  auto& partition = shards_[shard].partitions[database];
  partition = std::make_shared<Partition>(shards_[shard].counters);
  return *partition;
}

Usage Keyspace::UsageOf(int database) const {
  Usage total;
  for (const Shard& shard : shards_) {
    if (const auto& partition = shard.partitions[database]) total += partition->usage();
  }
  return total;
}

Counters Keyspace::counters() const {
  Counters total;
  for (const Shard& shard : shards_) {
    total.changes += shard.counters.changes;
    total.expired_keys += shard.counters.expired_keys;
  }
  return total;
}

void Keyspace::Flush(int database) {
  const std::lock_guard lock(flushed_mutex_);
  for (Shard& shard : shards_) {
    if (auto partition = std::exchange(shard.partitions[database], nullptr)) {
      shard.counters.changes += partition->table().size();
      flushed_.push_back(std::move(partition));
    }
  }
}

void Keyspace::Swap(int first_database, int second_database) {
  for (Shard& shard : shards_) {
    std::swap(shard.partitions[first_database], shard.partitions[second_database]);
  }
  ++shards_[0].counters.changes;
}

std::uint64_t Keyspace::RandomNumber() { return absl::HashOf(hash_seed_, ++random_numbers_drawn_); }

bool Keyspace::ExpireSome(std::int64_t now_ms) {
  bool more = false;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.mutex);
    int budget = kExpiryStepKeys;
    for (const auto& partition : shard.partitions) {
      if (partition != nullptr) partition->ExpireSome(now_ms, budget);
    }
    more |= budget == 0;
  }
  return more;
}

void Keyspace::FreeFlushed() {
  std::vector<std::shared_ptr<Partition>> doomed;  // Declared first, to be freed after the unlock.
  const std::lock_guard lock(flushed_mutex_);
  doomed.swap(flushed_);
}

}  // namespace footfall::keyspace
