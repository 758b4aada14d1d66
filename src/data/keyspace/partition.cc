#include "data/keyspace/partition.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "base/check.h"
#include "data/keyspace/removal.h"
#include "data/keyspace/reserved.h"

namespace footfall::keyspace {
namespace {

// Small, because a batch is copied while clients wait for the lock.
constexpr std::size_t kSnapshotBatchBytes = std::size_t{128} << 10;
constexpr int kSnapshotBatchBuckets = 256;
constexpr std::size_t kDirectoryStepKeys = 512;

// Rolling a day up takes about as long as removing this many keys.
constexpr int kCostOfRollingUp = 32;
constexpr std::int64_t kRetryDelayMs = 60'000;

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

void Partition::set_database(int database) {
  database_ = database;
  if (reserved_ != nullptr) reserved_->database_ = database;
}

void Partition::LeaveMemoryAccount() {
  memory_.Set(0);
  if (reserved_ != nullptr) reserved_->memory_.Set(0);
}

Partition& Partition::reserved() {
  if (reserved_ == nullptr) {
    reserved_ =
        std::make_unique<Partition>(counters_, watches_, limits_, total_memory_, rules_, database_);
  }
  return *reserved_;
}

Usage Partition::usage() const {
  return {.keys = table_.size(),
          .keys_with_deadline = wheel_.size(),
          .allocated_bytes = allocated_bytes() + (reserved_ ? reserved_->allocated_bytes() : 0),
          .sketches = sketches_,
          .sum_of_deadlines_ms = sum_of_deadlines_ms_};
}

std::size_t Partition::allocated_bytes() const {
  return entry_bytes_ + table_.allocated_bytes() + wheel_.allocated_bytes() +
         directory_.allocated_bytes();
}

std::int64_t Partition::ExpiryTimeOf(std::string_view name, std::int64_t now_ms) const {
  return SpanIfDated(name) ? RetentionTime(now_ms) : now_ms;
}

bool Partition::HasDatedKeyExpired(const Entry& entry, std::int64_t now_ms) const {
  return entry.IsExpired(RetentionTime(now_ms)) && !AwaitsLease(entry);
}

bool Partition::AwaitsLease(const Entry& entry) const {
  return entry.deadline_ms() > limits_.policy_lease_end_ms && entry.is_dated() &&
         rules_.hooks != nullptr && rules_.hooks->HasDeadlineOfPolicy(entry);
}

Entry& Partition::Insert(const Key& key, Value value, std::int64_t deadline_ms) {
  Entry& entry = table_.Insert(Entry::Create(key, std::move(value), deadline_ms));
  entry.snapshot_epoch_ = snapshot_epoch_ & kEpochMask;
  AdmitChange(entry);
  entry_bytes_ += entry.allocated_bytes();
  if (entry.hash_ < counted_up_to_) slot_counts_.Add(key.slot(), +1, rules_.foreign_slots);
  Track(entry);
  if (!key.place.is_reserved) MarkIfDated(entry);
  CountReserved(key.name, +1);
  List(entry, /*exists=*/true);
  Account();
  return entry;
}

Entry& Partition::Insert(const Key& key, Value value, std::int64_t deadline_ms,
                         const Context& context) {
  Entry& entry = Insert(key, std::move(value), deadline_ms);
  // Without a reserved key, no series here has lost anything that a new key could hide.
  if (has_reserved() && entry.is_dated_ && context.author != Author::kServer &&
      rules_.hooks != nullptr && !IsForeign(key.name)) {
    rules_.hooks->OnCreated(entry, database_, context);
  }
  return entry;
}

Value Partition::Remove(Entry& entry, const Key& key, const Context& context) {
  const bool is_dated = entry.is_dated_;
  Value value = Remove(entry);
  if (is_dated && context.author == Author::kClient && rules_.hooks != nullptr) {
    rules_.hooks->OnDeleted(key, value.encoding() != hll::Encoding::kNone, database_, context);
  }
  return value;
}

Value Partition::Remove(Entry& entry) {
  AdmitChange(entry);
  Untrack(entry);
  entry_bytes_ -= entry.allocated_bytes();
  if (entry.hash_ < counted_up_to_)
    slot_counts_.Add(SlotOf(entry.name()), -1, rules_.foreign_slots);
  CountReserved(entry.name(), -1);
  List(entry, /*exists=*/false);
  const Entry::Owner removed = table_.Extract(entry);
  Account();
  return std::move(removed->value_);
}

void Partition::NoteOverwrite(const Entry& entry, const Context& context) {
  if (entry.is_dated_ && entry.value_.encoding() != hll::Encoding::kNone &&
      context.author == Author::kClient && rules_.hooks != nullptr) {
    rules_.hooks->OnOverwriting(entry, database_, context);
  }
}

void Partition::SetDeadline(Entry& entry, std::int64_t deadline_ms) {
  AdmitChange(entry);
  Untrack(entry);
  entry.deadline_ms_ = deadline_ms;
  Track(entry);
  Account();
}

SeriesHooks::Verdict Partition::Expire(Entry& entry, const Context& context) {
  using enum SeriesHooks::Verdict;
  const SeriesHooks::Verdict verdict = entry.is_dated_ && rules_.hooks != nullptr
                                           ? rules_.hooks->OnExpiry(entry, database_, context)
                                           : kRemove;
  if (verdict == kKeep) {
    SetDeadline(entry, kNoDeadline);
    Log(context, {"PERSIST", entry.name()});
  } else if (verdict == kRetryLater) {
    SetDeadline(entry, RetentionTime(context.now_ms) + kRetryDelayMs);
    Log(context, {"PEXPIREAT", entry.name(), std::to_string(entry.deadline_ms_)});
  } else {
    if (!IsReserved(entry.name())) ++counters_.expired_keys;
    Log(context, {RemovalCommand(entry.name()), entry.name()});
    Remove(entry);
  }
  return verdict;
}

void Partition::ExpireSome(std::int64_t now_ms, int& budget, changes::Journal& journal) {
  if (interval_count() > 0) reserved_->ExpireSome(now_ms, budget, journal);
  const Context context{.now_ms = now_ms, .journal = &journal};
  // The wheel has one time. While series hold back, other keys go only as they are looked up.
  while (Entry* entry = wheel_.NextExpired(RetentionTime(now_ms), budget)) {
    const bool awaits_lease = AwaitsLease(*entry);
    if (awaits_lease || IsForeign(entry->name())) {
      has_keys_awaiting_lease_ |= awaits_lease;
      wheel_.SetAside(*entry);
      continue;
    }
    if (entry->is_dated_ && !has_directory()) {
      BuildSomeOfDirectory();
      if (!has_directory()) budget = 0;
      continue;
    }
    const SeriesHooks::Verdict verdict = Expire(*entry, context);
    journal.Commit();
    if (verdict == SeriesHooks::Verdict::kRemove) continue;
    budget -= kCostOfRollingUp;
    // Roll-ups can add memory, so eviction has its turn first.
    if (rules_.evicts && rules_.max_bytes != 0 && total_memory_.bytes() > rules_.max_bytes)
      budget = 0;
  }
}

void Partition::Evict(Entry& entry, const Context& context) {
  if (entry.is_dated_ && rules_.hooks != nullptr)
    rules_.hooks->OnEviction(entry, database_, context);
  ++(HasExpired(entry, context.now_ms) ? counters_.expired_keys : counters_.evicted_keys);
  Log(context, {RemovalCommand(entry.name()), entry.name()});
  Remove(entry);
}

void Partition::Log(const Context& context, std::initializer_list<std::string_view> words) const {
  if (context.journal != nullptr) context.journal->Add(database_, words);
}

std::optional<calendar::Span> Partition::SpanIfDated(std::string_view name) const {
  const std::optional<calendar::SplitName> split = calendar::SplitKeyName(name);
  if (!split || split->prefix.size() > kMaxPrefixBytes) return std::nullopt;
  // In a cluster, the days of a series without a hash tag are on different nodes.
  if (rules_.is_clustered && HashTagOf(name).empty()) return std::nullopt;
  return split->span;
}

void Partition::MarkIfDated(Entry& entry) const {
  const std::optional<calendar::Span> span = SpanIfDated(entry.name());
  entry.is_dated_ = span.has_value();
  entry.is_roll_up_ = span && !span->is_day();
}

void Partition::List(const Entry& entry, bool exists) {
  using enum Directory::Content;
  if (!entry.is_dated_ || entry.hash_ >= listed_up_to_) return;
  const Directory::Content content =
      entry.value_.encoding() != hll::Encoding::kNone ? kSketch : kOther;
  if (const auto name = calendar::SplitKeyName(entry.name()))
    directory_.Note(*name, exists ? content : kNoKey, entry.value_.MostRegistersSet());
}

void Partition::BuildSomeOfDirectory() {
  std::vector<const Entry*> entries;
  while (entries.size() < kDirectoryStepKeys && !has_directory()) {
    listed_up_to_ =
        table_.VisitBucket(listed_up_to_, [&](const Entry& entry) { entries.push_back(&entry); });
  }
  for (const Entry* entry : entries) List(*entry, /*exists=*/true);
  Account();
}

bool Partition::IsInForeignSlot(std::string_view name) const {
  const std::optional<int> slot = HomeSlotOf(name);
  return slot && rules_.foreign_slots[*slot];
}

// The same walk takes keys without a hash tag out of their series.
void Partition::CountSomeSlots() {
  slot_counts_.TurnOn();
  for (std::size_t seen = 0; seen < kDirectoryStepKeys && !has_slot_counts();) {
    counted_up_to_ = table_.VisitBucket(counted_up_to_, [&](Entry& entry) {
      ++seen;
      slot_counts_.Add(SlotOf(entry.name()), +1, rules_.foreign_slots);
      if (!entry.is_dated_ || !HashTagOf(entry.name()).empty()) return;
      ForgetFindings(entry);
      List(entry, /*exists=*/false);
      MarkIfDated(entry);
    });
  }
  Account();
}

void Partition::NoteForeignSlots() {
  slot_counts_.NoteForeign(rules_.foreign_slots);
  wheel_.TakeBackAll();
  if (reserved_ != nullptr) reserved_->wheel_.TakeBackAll();
}

void Partition::CountReserved(std::string_view name, int step) {
  if (!name.starts_with(kDetailKeyPrefix)) return;
  (name.starts_with(kFineKeyPrefix) ? own_fine_ : own_details_) += step;
  if (name.starts_with(kRowsKeyPrefix)) own_row_tables_ += step;
}

void Partition::ForgetFindings(Entry& entry) {
  entry.matches_fine_ = false;
  if (!entry.is_in_cache_) return;
  entry.is_in_cache_ = false;
  if (const auto name = calendar::SplitKeyName(entry.name()))
    directory_.Find(name->prefix)->cache_version = 0;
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
  snapshot_epoch_ = (snapshot_epoch_ + 1) & kEpochMask;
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
  entry.snapshot_epoch_ = snapshot_epoch_ & kEpochMask;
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
