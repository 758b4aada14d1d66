#include "data/keyspace/partition.h"

#include <algorithm>
#include <iterator>

#include "base/check.h"

namespace footfall::keyspace {
namespace {

// Small, because a batch is copied while clients wait for the lock.
constexpr std::size_t kSnapshotBatchBytes = std::size_t{128} << 10;
constexpr int kSnapshotBatchBuckets = 256;

// Passing a key to the expiry hook takes about as long as removing this many.
constexpr int kCostOfInheriting = 32;

}  // namespace

std::int64_t Usage::AverageTtlMs(std::int64_t now_ms) const {
  if (keys_with_deadline == 0) return 0;
  return std::max(static_cast<std::int64_t>(sum_of_deadlines_ms / keys_with_deadline), now_ms) -
         now_ms;
}

Usage& Usage::operator+=(const Usage& other) {
  keys += other.keys;
  keys_with_deadline += other.keys_with_deadline;
  allocated_bytes += other.allocated_bytes;
  sketches.all += other.sketches.all;
  sketches.dense += other.sketches.dense;
  sketches.without_deadline += other.sketches.without_deadline;
  sum_of_deadlines_ms += other.sum_of_deadlines_ms;
  return *this;
}

Usage Partition::usage() const {
  return {.keys = table_.size(),
          .keys_with_deadline = wheel_.size(),
          .allocated_bytes = allocated_bytes(),
          .sketches = sketches_,
          .sum_of_deadlines_ms = sum_of_deadlines_ms_};
}

std::size_t Partition::allocated_bytes() const {
  return entry_bytes_ + table_.allocated_bytes() + wheel_.allocated_bytes();
}

Entry& Partition::Insert(const Key& key, Value value, std::int64_t deadline_ms) {
  Entry& entry = table_.Insert(Entry::Create(key, std::move(value), deadline_ms));
  entry.snapshot_epoch_ = snapshot_epoch_;
  AdmitChange(entry);
  entry_bytes_ += entry.allocated_bytes();
  if (rules_.is_clustered) ++keys_by_slot_[key.slot() / kShardCount];
  Track(entry);
  Account();
  return entry;
}

Value Partition::Remove(Entry& entry) {
  AdmitChange(entry);
  Untrack(entry);
  entry_bytes_ -= entry.allocated_bytes();
  if (rules_.is_clustered) --keys_by_slot_[SlotOf(entry.name()) / kShardCount];
  const Entry::Owner removed = table_.Extract(entry);
  Account();
  return std::move(removed->value_);
}

void Partition::SetDeadline(Entry& entry, std::int64_t deadline_ms) {
  AdmitChange(entry);
  Untrack(entry);
  entry.deadline_ms_ = deadline_ms;
  Track(entry);
  Account();
}

ExpiryHook::Verdict Partition::Expire(Entry& entry, const Context& context) {
  const std::uint64_t asked_changes = counters_.changes - counters_.unasked_changes;
  const ExpiryHook::Verdict verdict = rules_.expiry_hook == nullptr
                                          ? ExpiryHook::Verdict::kUnwanted
                                          : rules_.expiry_hook->Inherit(entry, database_, context);
  const bool stays = verdict == ExpiryHook::Verdict::kCannotInherit;
  if (context.journal != nullptr) {
    context.journal->Add(database_, {{stays ? "PERSIST" : "DEL", entry.name()}});
  }
  if (stays) {
    SetDeadline(entry, kNoDeadline);
  } else {
    ++counters_.expired_keys;
    Remove(entry);
  }
  counters_.unasked_changes = counters_.changes - asked_changes;
  return verdict;
}

void Partition::ExpireSome(std::int64_t now_ms, int& budget, changes::Journal& journal) {
  const Context context{.now_ms = now_ms, .journal = &journal};
  while (Entry* entry = wheel_.NextExpired(now_ms, budget)) {
    if (Expire(*entry, context) != ExpiryHook::Verdict::kUnwanted) budget -= kCostOfInheriting;
    journal.Commit();
  }
}

void Partition::Evict(Entry& entry, changes::Journal& journal) {
  ++counters_.unasked_changes;
  ++counters_.evicted_keys;
  journal.AddRemoval(database_, entry.name());
  Remove(entry);
}

Entry& Partition::SomeEntryWithDeadline() {
  constexpr int kRandomTries = 8;
  for (int tries = 0; tries < kRandomTries; ++tries) {
    if (Entry& entry = table_.RandomEntry(); entry.has_deadline()) return entry;
  }
  return wheel_.NextInTurn();
}

void Partition::BeginSnapshot() {
  FOOTFALL_CHECK(snapshot_position_ == Table::kEnd);
  ++snapshot_epoch_;
  snapshot_position_ = 0;
}

bool Partition::ContinueSnapshot(std::vector<SavedKey>& out) {
  std::ranges::move(std::exchange(set_aside_, {}), std::back_inserter(out));
  std::size_t bytes = 0;
  for (int buckets = 0; buckets < kSnapshotBatchBuckets && bytes < kSnapshotBatchBytes; ++buckets) {
    snapshot_position_ = table_.VisitBucket(snapshot_position_, [&](Entry& entry) {
      if (!SnapshotNeeds(entry)) return;
      bytes += entry.name().size() + entry.value_.allocated_bytes();
      SaveTo(out, entry);
    });
    if (snapshot_position_ == Table::kEnd) return false;
  }
  return true;
}

void Partition::EndSnapshot() {
  snapshot_position_ = Table::kEnd;
  set_aside_ = std::vector<SavedKey>();
}

void Partition::SaveTo(std::vector<SavedKey>& keys, Entry& entry) const {
  keys.push_back({std::string(entry.name()), entry.value_, entry.deadline_ms_});
  entry.snapshot_epoch_ = snapshot_epoch_;
}

void Partition::Track(Entry& entry) {
  CountSketch(entry, entry.value_.encoding(), +1);
  if (!entry.has_deadline()) return;
  FOOTFALL_CHECK(entry.deadline_ms_ >= 0);
  wheel_.Add(entry);
  sum_of_deadlines_ms_ += entry.deadline_ms_;
}

void Partition::Untrack(Entry& entry) {
  CountSketch(entry, entry.value_.encoding(), -1);
  if (!entry.has_deadline()) return;
  wheel_.Remove(entry);
  sum_of_deadlines_ms_ -= entry.deadline_ms_;
}

void Partition::CountSketch(const Entry& entry, hll::Encoding encoding, int step) {
  if (encoding == hll::Encoding::kNone) return;
  sketches_.all += step;
  if (encoding == hll::Encoding::kDense) sketches_.dense += step;
  if (!entry.has_deadline()) sketches_.without_deadline += step;
}

}  // namespace footfall::keyspace
