#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "sketch/hll/register.h"

namespace footfall::hll {

// Calls `use(index, rank)` for each register, and for some twice. It is for a `use` that stores at
// the index: indexes are read several turns before their stores, which lets the loads run ahead.
[[gnu::always_inline]] inline void Scatter(std::span<const Register> registers, auto use) {
  constexpr std::size_t kAtOnce = 8;
  if (registers.size() < kAtOnce) {
    for (const Register r : registers) use(r.index, r.rank);
    return;
  }
  const Register* group = registers.data();
  const Register* const last = &registers[registers.size() - kAtOnce];
  std::array<std::size_t, kAtOnce> indexes;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kAtOnce; ++i) indexes[i] = group[i].index;
  while (group < last) {
    const Register* const next = std::min(group + kAtOnce, last);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAtOnce; ++i)
      use(std::exchange(indexes[i], next[i].index), group[i].rank);
    group = next;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kAtOnce; ++i) use(indexes[i], last[i].rank);
}

inline void RaiseRanksTo(Ranks& ranks, std::span<const Register> registers) {
  Scatter(registers, [&ranks](std::size_t index, unsigned rank) {
    ranks[index] = static_cast<std::uint8_t>(std::max<unsigned>(ranks[index], rank));
  });
}

}  // namespace footfall::hll
