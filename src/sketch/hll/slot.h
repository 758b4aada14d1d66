#pragma once

#include <cstddef>
#include <cstdint>

namespace footfall::hll {

// The result of searching a form for a register, so that changing it needs no second search. Any
// change to the form invalidates it.
struct Slot {
  std::uint8_t rank;
  std::size_t position;  // In a sorted form, how many registers with a lower index are set.
};

}  // namespace footfall::hll
