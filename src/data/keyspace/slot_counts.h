#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "data/keyspace/slot.h"

namespace footfall::keyspace {

// How many of a partition's keys are in each slot. Outside a cluster it is off, and takes no
// memory.
class SlotCounts {
 public:
  void TurnOn() { counts_.resize(kSlotCount); }

  std::size_t In(int slot) const { return counts_[slot]; }
  std::size_t in_foreign_slots() const { return in_foreign_slots_; }

  void Add(int slot, int step, const SlotSet& foreign) {
    counts_[slot] += step;
    if (foreign[slot]) in_foreign_slots_ += step;
  }

  void NoteForeign(const SlotSet& foreign) {
    in_foreign_slots_ = 0;
    for (std::size_t slot = 0; slot < counts_.size(); ++slot)
      in_foreign_slots_ += foreign[slot] ? counts_[slot] : 0;
  }

 private:
  std::vector<std::uint32_t> counts_;
  std::size_t in_foreign_slots_ = 0;
};

}  // namespace footfall::keyspace
