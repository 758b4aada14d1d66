#pragma once

#include <cstddef>
#include <cstdint>

namespace footfall::hll {

// The result of searching a form for a register, so that changing it needs no second search. Any
// change to the form invalidates it.
struct Slot {
  std::uint8_t rank;
  std::size_t position;  // In a sorted form, how many of its items come before the register's.
};

// How many registers in a row, on each side of some register, have some rank.
struct Neighbours {
  std::size_t before = 0;
  std::size_t after = 0;
};

}  // namespace footfall::hll
