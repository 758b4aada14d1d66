#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sketch/hll/register.h"

namespace footfall::hll {

// Calls `use(index, rank)` for each register, and for some twice. It is for a `use` that stores at
// the index: several indexes are read before the first store, which lets the loads run ahead.
[[gnu::always_inline]] inline void Scatter(std::span<const Register> registers, auto use) {
  constexpr std::size_t kAtOnce = 6;
  if (registers.size() < kAtOnce) {
    for (const Register r : registers) use(r.index, r.rank);
    return;
  }
  const auto use_from = [&](const Register* first) __attribute__((always_inline)) {
    std::array<std::size_t, kAtOnce> indexes;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAtOnce; ++i) indexes[i] = first[i].index;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAtOnce; ++i) use(indexes[i], first[i].rank);
  };
  const Register* last = &registers[registers.size() - kAtOnce];
  for (const Register* first = registers.data(); first < last; first += kAtOnce) use_from(first);
  use_from(last);
}

inline void RaiseRanksTo(Ranks& ranks, std::span<const Register> registers) {
  Scatter(registers, [&ranks](std::size_t index, unsigned rank) {
    ranks[index] = static_cast<std::uint8_t>(std::max<unsigned>(ranks[index], rank));
  });
}

}  // namespace footfall::hll
