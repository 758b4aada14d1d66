// The keys of one database that fall in one shard, guarded by that shard's lock.
//
// This is the gate that every change passes. It sets an entry aside if a snapshot still needs it,
// trips WATCH, keeps the memory account, the timing wheel and the directory right, and counts the
// change. A command logs its own changes; the gate logs the removals that no command asked for.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/keyed_hash.h"
#include "base/memory_account.h"
#include "data/calendar/span.h"
#include "data/keyspace/context.h"
#include "data/keyspace/directory.h"
#include "data/keyspace/entry.h"
#include "data/keyspace/key.h"
#include "data/keyspace/series_hooks.h"
#include "data/keyspace/slot.h"
#include "data/keyspace/slot_counts.h"
#include "data/keyspace/table.h"
#include "data/keyspace/timing_wheel.h"
#include "data/keyspace/value.h"
#include "data/keyspace/watch_list.h"

namespace footfall::keyspace {

// Series follow a wall clock that is no further ahead of the trusted time. See ClockGuard.
inline constexpr std::int64_t kLargestTrustedJumpMs = 86'400'000;

// How far series may expire. Each shard has a copy, so that a verdict cannot change under its lock.
struct ExpiryLimits {
  std::int64_t trusted_time_ms = INT64_MAX;  // See ClockGuard.
  // A later deadline that a policy has set is not enforced, since another group of the cluster may
  // have a longer policy.
  std::int64_t policy_lease_end_ms = INT64_MAX;
};

// Totals since the start.
struct Counters {
  std::uint64_t changes = 0;
  // For INFO, and so reset with it.
  std::uint64_t expired_keys = 0;
  std::uint64_t evicted_keys = 0;
};

struct SketchCounts {
  std::size_t all = 0;
  std::size_t dense = 0;
  std::size_t without_deadline = 0;
};

struct Usage {
  std::size_t keys = 0;
  std::size_t keys_with_deadline = 0;
  std::size_t allocated_bytes = 0;
  SketchCounts sketches;
  __int128 sum_of_deadlines_ms = 0;

  // Of the keys that have a deadline, or 0.
  std::int64_t AverageTtlMs(std::int64_t now_ms) const;
  Usage& operator+=(const Usage& other);
};

// A key as it was when a snapshot began.
struct SavedKey {
  std::string name;
  Value value;
  std::int64_t deadline_ms;
};

// What holds for every partition. Changing it needs every lock, but for the atomic members.
struct Rules {
  std::atomic<Tracking> tracking = Tracking::kRecency;
  std::atomic<std::size_t> sparse_max_bytes = 0;  // For the merges that no command asks for.
  std::atomic<std::size_t> max_bytes = 0;         // 0: no limit.
  std::atomic<bool> evicts = false;               // To keep within that.
  std::atomic<bool> rolls_up = false;             // Whether any policy has roll-ups.
  SeriesHooks* hooks = nullptr;
  // On a replica, and while writes are paused, keys that have expired are hidden but not removed.
  bool is_read_only = false;
  bool is_clustered = false;  // A series needs a hash tag, and slots are counted.
  bool has_foreign_slots = false;
  KeyedHash hash;
  // The slots that this server's group does not hold. Their keys are on the way in or out, or are
  // here by mistake. Either way they stay as they are: none expires, is evicted or is listed.
  SlotSet foreign_slots;
};

class Partition {
 public:
  Partition(Counters& counters, WatchList& watches, const ExpiryLimits& limits,
            MemoryAccount& memory, const Rules& rules, int database)
      : counters_(counters),
        watches_(watches),
        limits_(limits),
        total_memory_(memory),
        memory_(memory),
        rules_(rules),
        database_(database),
        directory_(rules.hash) {}

  int database() const { return database_; }
  void set_database(int database);
  // For one that has been flushed, and only waits to be freed.
  void LeaveMemoryAccount();

  // Holds this shard's reserved keys. Few partitions need it, so it is made on first use.
  Partition& reserved();
  bool has_reserved() const { return reserved_ != nullptr && reserved_->table_.size() > 0; }
  // How many of those are series' details. See reserved.h.
  std::size_t detail_count() const { return reserved_ != nullptr ? reserved_->own_details_ : 0; }
  // And how many of these are for hours and minutes.
  std::size_t interval_count() const {
    return reserved_ != nullptr ? reserved_->own_details_ - reserved_->own_row_tables_ : 0;
  }
  std::size_t fine_count() const { return reserved_ != nullptr ? reserved_->own_fine_ : 0; }

  const Table& table() const { return table_; }

  // The directory is built when it is first needed, so that those who only send PFADD do not pay
  // for it. That takes a while in a large partition, so whoever can should call
  // BuildSomeOfDirectory first.
  const Directory& directory() {
    while (!has_directory()) BuildSomeOfDirectory();
    return directory_;
  }
  bool has_directory() const { return listed_up_to_ == Table::kEnd; }
  void BuildSomeOfDirectory();

  Tracking tracking() const { return rules_.tracking.load(std::memory_order_relaxed); }
  Usage usage() const;
  std::size_t deadline_count() const { return wheel_.size(); }
  bool MayHaveExpiredKeys(std::int64_t now_ms) const {
    return has_keys_awaiting_lease_ || wheel_.MayHaveExpired(now_ms);
  }

  // For a key, a reserved key or a series. See Rules::foreign_slots.
  bool IsForeign(std::string_view name) const {
    return rules_.has_foreign_slots && IsInForeignSlot(name);
  }

  // In a cluster. A server that has just joined one has yet to count its keys, which takes a while
  // in a large partition, so whoever can should call CountSomeSlots first.
  const SlotCounts& slot_counts() {
    while (!has_slot_counts()) CountSomeSlots();
    return slot_counts_;
  }
  bool has_slot_counts() const { return counted_up_to_ == Table::kEnd; }
  void CountSomeSlots();
  // Call it after a change of Rules::foreign_slots.
  void NoteForeignSlots();

  // The time by which series keep their keys: `now_ms`, unless the clock has just jumped ahead.
  std::int64_t RetentionTime(std::int64_t now_ms) const {
    const std::int64_t trusted_ms = limits_.trusted_time_ms;
    return now_ms - kLargestTrustedJumpMs > trusted_ms ? trusted_ms : now_ms;
  }
  // The time by which a key of that name expires.
  std::int64_t ExpiryTimeOf(std::string_view name, std::int64_t now_ms) const;
  bool HasExpired(const Entry& entry, std::int64_t now_ms) const {
    return entry.IsExpired(now_ms) && (!entry.is_dated() || HasDatedKeyExpired(entry, now_ms));
  }
  // Call it after a change of ExpiryLimits::policy_lease_end_ms.
  void NoteNewLease() {
    if (std::exchange(has_keys_awaiting_lease_, false)) wheel_.TakeBackAll();
  }

  // Null if the key is missing or has expired, in which case it is removed. That may change others
  // too: see SeriesHooks.
  Entry* Find(const Key& key, const Context& context) {
    Entry* entry = table_.FindAndPromote(key);
    if (entry == nullptr || !HasExpired(*entry, context.expiry_ms)) return entry;
    if (rules_.is_read_only) return nullptr;
    Expire(*entry, context);
    return table_.FindAndPromote(key);
  }

  Entry& Insert(const Key& key, Value value, std::int64_t deadline_ms);
  Value Remove(Entry& entry);
  void SetDeadline(Entry& entry, std::int64_t deadline_ms);
  // The same two, for a change that series may have to draw conclusions from.
  Entry& Insert(const Key& key, Value value, std::int64_t deadline_ms, const Context& context);
  Value Remove(Entry& entry, const Key& key, const Context& context);

  // Call it before a command gives the entry a new value.
  void NoteOverwrite(const Entry& entry, const Context& context);

  // Not a change. See Prefix::cache_version.
  static void NoteCached(Entry& entry) { entry.is_in_cache_ = true; }

  // Calls `change(Value&)`.
  template <typename Change>
  void Modify(Entry& entry, Change&& change) {
    AdmitChange(entry);
    const std::size_t bytes_before = entry.value_.allocated_bytes();
    const hll::Encoding encoding_before = entry.value_.encoding();
    std::forward<Change>(change)(entry.value_);
    if (entry.value_.encoding() != encoding_before) [[unlikely]] {
      CountSketch(entry, encoding_before, -1);
      CountSketch(entry, entry.value_.encoding(), +1);
      List(entry, /*exists=*/true);
      Account();
    }
    const std::size_t bytes_after = entry.value_.allocated_bytes();
    if (bytes_after == bytes_before) return;
    entry_bytes_ += bytes_after - bytes_before;
    // The directory knows the size of sketches to a power of two.
    if (std::bit_width(bytes_after) > std::bit_width(bytes_before)) List(entry, /*exists=*/true);
    Account();
  }

  // Calls `repack(rows::Table&)`. Not a change, since the rows must mean what they did.
  template <typename Repack>
  void RepackRows(Entry& entry, Repack repack) {
    entry_bytes_ -= entry.value_.allocated_bytes();
    repack(*entry.value_.rows());
    entry_bytes_ += entry.value_.allocated_bytes();
    Account();
  }

  // The value must be held as a counter, and the sum must fit.
  void Increment(Entry& entry, std::int64_t amount) {
    AdmitChange(entry);
    *entry.value_.integer() += amount;
  }

  // Not a change: a sketch means the same with its cached count stale or fresh.
  static absl::StatusOr<std::uint64_t> RefreshCount(Entry& entry) {
    return entry.value_.RefreshCount();
  }

  // Removes the entry, unless its series cannot do without it yet.
  SeriesHooks::Verdict Expire(Entry& entry, const Context& context);
  // Removes expired keys until none is left or `budget` is spent.
  void ExpireSome(std::int64_t now_ms, int& budget, changes::Journal& journal);

  void Evict(Entry& entry, const Context& context);
  // There must be one. It is random unless few keys have a deadline, and then they take turns.
  Entry& SomeEntryWithDeadline();

  // From now until EndSnapshot, the present keys can be had from ContinueSnapshot as they are now.
  void BeginSnapshot();
  // Adds a small batch of them to `out`. False once it has given the last.
  bool ContinueSnapshot(std::vector<SavedKey>& out);
  void EndSnapshot();

 private:
  static constexpr std::uint32_t kEpochMask = (1U << Entry::kEpochBits) - 1;

  void AdmitChange(Entry& entry) {
    ++counters_.changes;
    if (!watches_.empty()) watches_.Trip(database_, entry.name());
    if (SnapshotNeeds(entry)) [[unlikely]] {
      SaveTo(set_aside_, entry);
    }
    if (entry.is_in_cache_ || entry.matches_fine_) [[unlikely]] {
      ForgetFindings(entry);
    }
  }
  bool SnapshotNeeds(const Entry& entry) const {
    return snapshot_position_ < Table::kEnd && entry.snapshot_epoch_ != snapshot_epoch_;
  }
  bool HasDatedKeyExpired(const Entry& entry, std::int64_t now_ms) const;
  bool AwaitsLease(const Entry& entry) const;
  bool IsInForeignSlot(std::string_view name) const;
  void ForgetFindings(Entry& entry);
  void CountReserved(std::string_view name, int step);
  std::optional<calendar::Span> SpanIfDated(std::string_view name) const;
  void MarkIfDated(Entry& entry) const;
  // Tells the directory, if the entry is dated and that has been built so far.
  void List(const Entry& entry, bool exists);
  void Log(const Context& context, std::initializer_list<std::string_view> words) const;
  void SaveTo(std::vector<SavedKey>& keys, Entry& entry) const;
  std::size_t allocated_bytes() const;
  void Account() { memory_.Set(allocated_bytes()); }
  // For the wheel and the figures, which both depend on the deadline.
  void Track(Entry& entry);
  void Untrack(Entry& entry);
  void CountSketch(const Entry& entry, hll::Encoding encoding, int step);

  Counters& counters_;
  WatchList& watches_;
  const ExpiryLimits& limits_;
  MemoryAccount& total_memory_;
  MemoryAccount::Share memory_;
  const Rules& rules_;
  int database_;
  SlotCounts slot_counts_;
  Table::Position counted_up_to_ = 0;  // It has the keys whose hashes are below this.
  Table table_;
  TimingWheel wheel_;
  bool has_keys_awaiting_lease_ = false;  // The wheel has set them aside.
  Directory directory_;
  Table::Position listed_up_to_ = 0;  // The directory has the dated keys whose hashes are below it.
  std::unique_ptr<Partition> reserved_;
  std::size_t own_details_ = 0;
  std::size_t own_row_tables_ = 0;
  std::size_t own_fine_ = 0;
  std::size_t entry_bytes_ = 0;
  SketchCounts sketches_;
  __int128 sum_of_deadlines_ms_ = 0;

  // An entry carries the current epoch if the snapshot has it already, or began before it.
  std::uint32_t snapshot_epoch_ = 0;
  Table::Position snapshot_position_ = Table::kEnd;
  std::vector<SavedKey> set_aside_;
};

}  // namespace footfall::keyspace
