#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "data/keyspace/partition.h"
#include "data/keyspace/reserved.h"

namespace footfall::keyspace {

// A key that has been looked up, whether it exists or not. It is good while the shard's lock is
// held and the key is not created or removed through another handle.
class KeyHandle {
 public:
  KeyHandle(Partition& partition, const Key& key, const Context& context)
      : partition_(partition),
        key_(key),
        context_(context),
        entry_(partition.Find(key, context_)) {}

  std::string_view name() const { return key_.name; }
  bool exists() const { return entry_ != nullptr; }
  // False for a missing key too.
  bool is_day() const { return exists() && entry_->is_dated() && !entry_->is_roll_up(); }
  // False if no series of its partition has rows, hours or minutes.
  bool may_have_details() const { return partition_.detail_count() > 0; }
  // See Entry. They are false for a missing key.
  bool is_plain() const { return exists() && entry_->is_plain(); }
  bool matches_fine() const { return exists() && entry_->matches_fine(); }

  // kNoDeadline for a missing key too.
  std::int64_t deadline_ms() const { return exists() ? entry_->deadline_ms() : kNoDeadline; }

  // Creates the key, or replaces its value and its deadline. A deadline in the past removes it.
  void Set(Value value, std::int64_t deadline_ms) {
    if (deadline_ms == kNoDeadline || !IsPast(deadline_ms)) {
      SetCarryingDeadline(std::move(value), deadline_ms);
    } else if (exists()) {
      Remove();
    }
  }
  // The same for the deadline of a key that exists. That may have passed, since a series can keep
  // its keys for longer (see ExpiryLimits), and is left for expiry to judge.
  void SetCarryingDeadline(Value value, std::int64_t deadline_ms) {
    if (key_.place.is_reserved) [[unlikely]]
      HoldInFormOfReserved(name(), value);
    if (exists()) {
      if (partition_.has_reserved()) [[unlikely]]
        partition_.NoteOverwrite(*entry_, context_);
      Modify([&](Value& old) { old = std::move(value); });
      if (deadline_ms != entry_->deadline_ms()) SetDeadline(deadline_ms);
    } else {
      entry_ = &partition_.Insert(key_, std::move(value), deadline_ms, context_);
      access_stamp() = AccessStamp::New(partition_.tracking(), context_.now_ms);
    }
  }
  void SetKeepingDeadline(Value value) { SetCarryingDeadline(std::move(value), deadline_ms()); }

  // Removes the deadline. False if there was none.
  bool Persist() {
    if (deadline_ms() == kNoDeadline) return false;
    SetDeadline(kNoDeadline);
    return true;
  }

  // The rest need the key to exist.

  const Value& value() const { return entry_->value(); }
  std::size_t allocated_bytes() const { return entry_->allocated_bytes(); }
  AccessStamp& access_stamp() { return entry_->access_stamp(); }
  void RecordAccess() { access_stamp().RecordAccess(partition_.tracking(), context_.now_ms); }

  // See Prefix::cache_version.
  void NoteCached() { Partition::NoteCached(*entry_); }
  void NotePlain() { entry_->NotePlain(); }
  void NoteMatchesFine() { entry_->NoteMatchesFine(); }

  // See Partition::RepackRows.
  template <typename Repack>
  void RepackRows(Repack repack) {
    partition_.RepackRows(*entry_, repack);
  }

  // Calls `change(Value&)`.
  template <typename Change>
  void Modify(Change&& change) {
    partition_.Modify(*entry_, std::forward<Change>(change));
    RecordChange();
  }

  // See Partition::Increment.
  void Increment(std::int64_t amount) {
    partition_.Increment(*entry_, amount);
    RecordChange();
  }

  // One that has passed is left for expiry to judge.
  void SetDeadline(std::int64_t deadline_ms) {
    partition_.SetDeadline(*entry_, deadline_ms);
    RecordChange();
  }
  // Removes the key unless that time is still to come.
  void ExpireAt(std::int64_t deadline_ms) {
    if (deadline_ms > context_.expiry_ms || deadline_ms > ExpiryTime())
      return SetDeadline(deadline_ms);
    Remove();
  }

  Value Remove() { return partition_.Remove(*std::exchange(entry_, nullptr), key_, context_); }
  // As if its deadline had come. The handle is of no use afterwards.
  void ExpireNow() { partition_.Expire(*std::exchange(entry_, nullptr), context_); }
  absl::StatusOr<std::uint64_t> RefreshCount() { return Partition::RefreshCount(*entry_); }

 private:
  friend class Hints;

  // Never after the context's, which is quicker to compare with first.
  std::int64_t ExpiryTime() const { return partition_.ExpiryTimeOf(name(), context_.expiry_ms); }
  bool IsPast(std::int64_t deadline_ms) const {
    return deadline_ms < context_.expiry_ms && deadline_ms < ExpiryTime();
  }
  void RecordChange() { access_stamp().RecordChange(partition_.tracking(), context_.now_ms); }

  Partition& partition_;
  Key key_;
  Context context_;
  Entry* entry_;
};

}  // namespace footfall::keyspace
