// Finds expired keys that nobody asks for. The wheel has one level of one-second slots, each a
// list through the entries themselves. A slot comes up once its second is over; an entry whose
// deadline is further off than one turn is looked at once a turn and put back.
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

  // Goes round and round all the entries, of which there must be some.
  Entry& NextInTurn();

 private:
  static constexpr std::int64_t kSlotsPerTurn = 1024;
  using Slots = std::array<Entry*, kSlotsPerTurn>;

  bool OpenNextSlot(std::int64_t now_second);

  std::unique_ptr<Slots> slots_;  // Most databases never have a deadline.
  Entry* due_ = nullptr;          // What is left of the slot that came up last.
  std::int64_t next_second_ = 0;  // The first second whose slot has not come up.
  std::size_t size_ = 0;

  // NextInTurn's place: an entry, or else the list to go on with. The last list is `due_`.
  Entry* turn_ = nullptr;
  std::int64_t next_list_ = 0;
};

}  // namespace footfall::keyspace
