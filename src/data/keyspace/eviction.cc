#include "data/keyspace/eviction.h"

#include <utility>

#include "base/prefetch.h"
#include "base/random.h"

namespace footfall::keyspace {
namespace {

using Victim = EvictionRule::Victim;

// A roll-up stands for many days. A day that is due is about to become part of one.
bool GoesLast(const Entry& entry, bool has_expired, const Keyspace& keyspace) {
  if (!has_expired) return entry.is_roll_up();
  return entry.is_dated() && !entry.is_roll_up() && keyspace.rolls_up();
}

// Of a key that has not expired. The lowest goes first.
std::int64_t Worth(Entry& entry, Victim victim, std::int64_t now_ms) {
  if (victim == Victim::kLongestIdle) return -entry.access_stamp().IdleSeconds(now_ms);
  if (victim == Victim::kNearestDeadline) return entry.deadline_ms();
  if (victim == Victim::kLeastFrequent) return entry.access_stamp().Frequency(now_ms);
  return static_cast<std::int64_t>(RandomNumber() / 2);
}

}  // namespace

Evictor::Evictor(Keyspace& keyspace, const EvictionRule& rule, std::int64_t now_ms)
    : keyspace_(keyspace), rule_(rule), now_ms_(now_ms) {
  ShareOutLots();
}

bool Evictor::EvictOne(changes::Journal& journal) {
  if (lots_ == 0 || keyspace_.is_read_only()) return false;
  const auto [share, entry] = ChooseVictim();
  if (entry == nullptr) return false;
  share->partition->Evict(*entry, {.now_ms = now_ms_, .journal = &journal});
  journal.Commit();
  // A series is in one partition, so no other has changed.
  const Share now = ShareOf(*share->partition);
  if (now.lots != share->lots || now.is_by_bucket != share->is_by_bucket) ShareOutLots();
  return true;
}

Evictor::Share Evictor::ShareOf(Partition& partition) const {
  constexpr std::size_t kMostBucketsForEachKey = 8;
  const std::size_t buckets = partition.table().size() > 0 ? partition.table().bucket_count() : 0;
  const bool is_by_bucket =
      !rule_.only_with_deadline || partition.deadline_count() * kMostBucketsForEachKey >= buckets;
  return {&partition, lots_, is_by_bucket ? buckets : partition.deadline_count(), is_by_bucket};
}

void Evictor::ShareOutLots() {
  shares_.clear();
  lots_ = 0;
  keyspace_.ForEachPartition([&](Partition& partition) {
    const Share share = ShareOf(partition);
    if (share.lots > 0) shares_.push_back(share);
    lots_ += share.lots;
  });
}

// A binary search in which no branch depends on the lot.
const Evictor::Share& Evictor::HolderOf(std::size_t lot) const {
  const Share* share = shares_.data();
  for (std::size_t length = shares_.size(); length > 1; length -= length / 2) {
    share = share[length / 2].first_lot <= lot ? share + length / 2 : share;
  }
  return *share;
}

// The buckets are walked side by side, and with no branch at their ends, so that their cache misses
// overlap. Keys without a deadline may be among them.
Evictor::Sample Evictor::Draw(std::size_t lots) const {
  Sample sample(2 * lots);
  std::size_t size = 0;
  const auto add_unless_null = [&](const Share* share, Entry* entry) {
    if (size == sample.size()) sample.resize(2 * size);
    Prefetch(AddressOf(entry) + sizeof(Entry) - 1);
    sample[size] = {share, entry};
    size += entry != nullptr ? 1 : 0;
  };
  for (; lots > 0; --lots) {
    const std::uint64_t random = RandomNumber();
    const Share& share = HolderOf(static_cast<std::size_t>(__uint128_t{random} * lots_ >> 64));
    Partition& home = *share.partition;
    add_unless_null(&share, share.is_by_bucket
                                ? home.table().FirstInBucket(static_cast<std::uint32_t>(random))
                                : &home.SomeEntryWithDeadline());
  }
  for (std::size_t i = 0; i < size; ++i) {
    const auto [share, entry] = sample[i];
    if (share->is_by_bucket) add_unless_null(share, Table::NextInBucket(*entry));
  }
  sample.resize(size);
  return sample;
}

Evictor::Candidate Evictor::ChooseVictim() const {
  // Keys that go last do not count towards the sample, until this many have been drawn.
  constexpr int kMostExtraKeys = 1024;
  Candidate worst{};
  std::pair<bool, std::int64_t> lowest;
  int wanted = rule_.victim == Victim::kAny ? 1 : rule_.sample_size;
  for (int extra_keys = 0; wanted > 0 && extra_keys < kMostExtraKeys;) {
    for (const Candidate& drawn : Draw(wanted)) {
      const Partition& home = *drawn.share->partition;
      Entry& entry = *drawn.entry;
      if (rule_.only_with_deadline && !entry.has_deadline()) continue;
      if (home.IsForeign(entry.name())) {
        ++extra_keys;
        continue;
      }
      const bool has_expired = home.HasExpired(entry, now_ms_);
      const std::pair rank(GoesLast(entry, has_expired, keyspace_),
                           has_expired ? INT64_MIN : Worth(entry, rule_.victim, now_ms_));
      rank.first ? ++extra_keys : --wanted;
      if (worst.entry != nullptr && rank >= lowest) continue;
      worst = drawn;
      lowest = rank;
    }
  }
  return worst;
}

}  // namespace footfall::keyspace
