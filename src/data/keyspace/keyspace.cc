#include "data/keyspace/keyspace.h"

#include <bit>
#include <utility>

#include "data/keyspace/shard_lock.h"

namespace footfall::keyspace {
namespace {

// Day keys all expire at midnight. Clients get the lock back after this many.
constexpr int kExpiryStepKeys = 128;

}  // namespace

Keyspace::Keyspace(int database_count)
    : database_count_(database_count), databases_(StagingOf(database_count)) {}

void Keyspace::SetForeignSlots(const SlotSet& slots) {
  rules_.is_clustered = true;
  if (slots == rules_.foreign_slots) return;
  rules_.foreign_slots = slots;
  rules_.has_foreign_slots = slots.any();
  for (const Partitions& partitions : databases_) {
    for (const auto& partition : partitions) {
      if (partition != nullptr) partition->NoteForeignSlots();
    }
  }
}

void Keyspace::SetPolicyLease(std::int64_t end_ms) {
  if (std::exchange(policy_lease_end_ms_, end_ms) == end_ms) return;
  for (int shard = 0; shard < kShardCount; ++shard) {
    const ShardLock lock(*this, OnlyShard(shard));
    shards_[shard].limits.policy_lease_end_ms = end_ms;
    for (const Partitions& partitions : databases_) {
      if (partitions[shard] != nullptr) partitions[shard]->NoteNewLease();
    }
  }
}

void Keyspace::set_memory_limit(std::size_t max_bytes, EvictionPolicy policy) {
  rules_.tracking = TrackingFor(policy);
  rules_.max_bytes = max_bytes;
  rules_.evicts = policy != EvictionPolicy::kNoEviction;
}

Partition& Keyspace::CreatePartition(int shard, int database) {
  auto& partition = databases_[database][shard];
  Shard& home = shards_[shard];
  partition = std::make_shared<Partition>(home.counters, home.watches, home.limits, memory_, rules_,
                                          database);
  if (is_clustered()) partition->CountSomeSlots();
  return *partition;
}

Usage Keyspace::UsageOf(int database) const {
  Usage total;
  for (const auto& partition : databases_[database]) {
    if (partition != nullptr) total += partition->usage();
  }
  return total;
}

Counters Keyspace::counters() const {
  Counters total;
  for (const Shard& shard : shards_) {
    total.changes += shard.counters.changes;
    total.expired_keys += shard.counters.expired_keys;
    total.evicted_keys += shard.counters.evicted_keys;
  }
  return total;
}

void Keyspace::ResetRemovalCounts() {
  for (Shard& shard : shards_) shard.counters.expired_keys = shard.counters.evicted_keys = 0;
}

// Trips the watches on those names in `database` that `holding_database` has a key for.
void Keyspace::TripWatchesOn(int database, int holding_database) {
  for (int index = 0; Shard & shard : shards_) {
    const auto& holder = databases_[holding_database][index++];
    if (holder == nullptr || shard.watches.empty()) continue;
    shard.watches.TripIf(database, [&](std::string_view name) {
      return holder->table().Find(MakeKey(name)) != nullptr;
    });
  }
}

void Keyspace::Flush(int database) {
  TripWatchesOn(database, database);
  const std::lock_guard lock(flushed_mutex_);
  for (int index = 0; Shard & shard : shards_) {
    if (auto partition = std::exchange(databases_[database][index++], nullptr)) {
      shard.counters.changes += partition->table().size();
      if (partition->has_reserved()) shard.counters.changes += partition->reserved().table().size();
      flushed_bytes_ += partition->usage().allocated_bytes;
      partition->LeaveMemoryAccount();
      flushed_.push_back(std::move(partition));
    }
  }
}

void Keyspace::Swap(int first_database, int second_database) {
  if (first_database == second_database) return;
  const auto both = {first_database, second_database};
  for (const int database : both) {
    for (const int holding_database : both) TripWatchesOn(database, holding_database);
  }
  std::swap(databases_[first_database], databases_[second_database]);
  for (const int database : both) {
    for (const auto& partition : databases_[database]) {
      if (partition != nullptr) partition->set_database(database);
    }
  }
  ++shards_[0].counters.changes;
}

void Keyspace::AdoptStaged() {
  for (int database = 0; database < database_count_; ++database)
    Swap(database, StagingOf(database));
  DropStaged();
}

void Keyspace::DropStaged() {
  for (int database = 0; database < database_count_; ++database) Flush(StagingOf(database));
}

std::uint64_t Keyspace::CountChanges() {
  std::uint64_t changes = 0;
  for (int index = 0; const Shard& shard : shards_) {
    const ShardLock lock(*this, OnlyShard(index++));
    changes += shard.counters.changes;
  }
  return changes;
}

void Keyspace::BuildDirectories(ShardSet shards, int database, absl::FunctionRef<bool()> give_up) {
  while (shards != 0) {
    const int shard = std::countr_zero(shards);
    const ShardLock lock(*this, OnlyShard(shard), give_up);
    if (lock.gave_up()) return;
    Partition& home = partition(shard, database);
    if (!home.has_directory()) home.BuildSomeOfDirectory();
    if (home.has_directory()) shards &= ~OnlyShard(shard);
  }
}

void Keyspace::CountSlots() {
  for (int shard = 0; shard < kShardCount;) {
    const ShardLock lock(*this, OnlyShard(shard));
    Partition& home = partition(shard, 0);
    if (!home.has_slot_counts()) home.CountSomeSlots();
    if (home.has_slot_counts()) ++shard;
  }
}

bool Keyspace::ExpireSome(std::int64_t now_ms, changes::Journal& journal) {
  if (!active_expiry_) return false;
  bool more = false;
  for (int shard = 0; shard < kShardCount; ++shard) {
    const ShardLock lock(*this, OnlyShard(shard));
    if (is_read_only()) return false;
    int budget = kExpiryStepKeys;
    for (const Partitions& partitions : std::span(databases_).first(database_count_)) {
      if (const auto& partition = partitions[shard]) partition->ExpireSome(now_ms, budget, journal);
    }
    more |= budget <= 0;
  }
  return more;
}

std::size_t Keyspace::FreeFlushed() {
  std::unique_lock lock(flushed_mutex_);
  const std::vector<std::shared_ptr<Partition>> doomed = std::exchange(flushed_, {});
  const std::size_t bytes = std::exchange(flushed_bytes_, 0);
  lock.unlock();
  return bytes;
}

}  // namespace footfall::keyspace
