// Finds expired keys that nobody asks for. The wheel has two levels of slots, each a list through
// the entries themselves. A near slot is one second, and comes up once that is over. A far slot is
// as long as a turn of the near ones, and comes up as it begins, to be spread over them. An entry
// whose deadline is beyond a turn of the far slots, three days, is put back once a turn.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "data/keyspace/entry.h"

namespace footfall::keyspace {

class TimingWheel {
 public:
  TimingWheel() = default;
  TimingWheel(const TimingWheel&) = delete;
  TimingWheel& operator=(const TimingWheel&) = delete;

  std::size_t size() const { return size_; }
  std::size_t allocated_bytes() const { return slots_ == nullptr ? 0 : sizeof(Slots); }

  // The entry must have a deadline, which must not change while it is in the wheel.
  void Add(Entry& entry);
  void Remove(Entry& entry);

  // An expired entry, still in the wheel. Each entry looked at takes one from `budget`. Null when
  // there is none, or when the budget is spent.
  Entry* NextExpired(std::int64_t now_ms, int& budget);

  // False if it is plain, without a look at any entry, that none has expired.
  bool MayHaveExpired(std::int64_t now_ms) const;

  // Keeps an entry from NextExpired until the next call of TakeBackAll.
  void SetAside(Entry& entry);
  void TakeBackAll() { takes_back_ = aside_ != nullptr; }

  // Goes round and round all the entries, of which there must be some.
  Entry& NextInTurn();

 private:
  static constexpr std::int64_t kSlotsPerTurn = 512;
  using Slots = std::array<Entry*, 2 * kSlotsPerTurn>;  // The near ones, and then the far.

  Entry*& NearSlot(std::int64_t second) const { return (*slots_)[second % kSlotsPerTurn]; }
  Entry*& FarSlot(std::int64_t turn) const {
    return (*slots_)[kSlotsPerTurn + turn % kSlotsPerTurn];
  }
  void Link(Entry& entry, Entry*& head);
  bool OpenNextSlot(std::int64_t now_second);

  std::unique_ptr<Slots> slots_;  // Most databases never have a deadline.
  Entry* due_ = nullptr;          // What is left of the slot that came up last.
  std::int64_t next_second_ = 0;  // The first second whose slot has not come up.
  std::int64_t next_turn_ = 0;    // The same for far slots, in turns of the near ones.
  std::size_t size_ = 0;
  Entry* aside_ = nullptr;
  bool takes_back_ = false;  // So `aside_` is the next list to come up.

  // NextInTurn's place: an entry, or else the list to go on with. The last are `due_` and `aside_`.
  Entry* turn_ = nullptr;
  std::int64_t next_list_ = 0;
};

}  // namespace footfall::keyspace
