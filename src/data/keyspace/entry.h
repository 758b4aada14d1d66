#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "data/keyspace/access_stamp.h"
#include "data/keyspace/key.h"
#include "data/keyspace/value.h"

namespace footfall::keyspace {

// Deadlines are Unix times in milliseconds, and are otherwise never negative.
inline constexpr std::int64_t kNoDeadline = -1;

// One key in one allocation: these fields, then the name. Only its Partition can change it.
class Entry {
 public:
  struct Deleter {
    void operator()(Entry* entry) const;
  };
  using Owner = std::unique_ptr<Entry, Deleter>;

  static Owner Create(const Key& key, Value value, std::int64_t deadline_ms);

  std::string_view name() const { return {reinterpret_cast<const char*>(this + 1), name_size_}; }
  const Value& value() const { return value_; }
  std::int64_t deadline_ms() const { return deadline_ms_; }
  bool has_deadline() const { return deadline_ms_ != kNoDeadline; }

  // As in Redis, a key is still there during the millisecond of its deadline.
  bool IsExpired(std::int64_t now_ms) const { return has_deadline() && deadline_ms_ < now_ms; }

  // Whether its name ends in a day or a roll-up, so that it belongs in its partition's directory.
  bool is_dated() const { return is_dated_; }
  bool is_roll_up() const { return is_roll_up_; }

  // Two things that series have found out about a sketch, and need not find out again. The first is
  // that it has no fine sketch and no id key, which stays so. The second is that it has just the
  // visitors of its fine sketch, which the gate forgets at any change.
  bool is_plain() const { return is_plain_; }
  bool matches_fine() const { return matches_fine_; }
  void NotePlain() { is_plain_ = true; }
  void NoteMatchesFine() {
    is_plain_ = false;
    matches_fine_ = true;
  }

  // Not part of the data, so it changes outside the gate.
  AccessStamp& access_stamp() { return access_stamp_; }

  // This allocation and the value's.
  std::size_t allocated_bytes() const;

 private:
  friend class Partition;
  template <typename Node>
  friend class HashTable;
  friend class TimingWheel;

  static constexpr int kEpochBits = 27;

  Entry(const Key& key, Value value, std::int64_t deadline_ms);

  Entry* next_in_bucket_ = nullptr;
  Entry* next_in_wheel_ = nullptr;
  Entry** link_in_wheel_ = nullptr;  // The pointer that points here.
  std::int64_t deadline_ms_;
  [[no_unique_address]] Value value_;
  AccessStamp access_stamp_;
  std::uint32_t snapshot_epoch_ : kEpochBits = 0;
  bool is_dated_ : 1 = false;
  bool is_roll_up_ : 1 = false;
  bool is_in_cache_ : 1 = false;  // So its next change must void its prefix's version.
  bool is_plain_ : 1 = false;
  bool matches_fine_ : 1 = false;
  std::uint32_t hash_;
  std::uint32_t name_size_;
};

}  // namespace footfall::keyspace
