#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"

namespace footfall::hll {

// Calls `use(index, rank)` for each register, and for some twice. It is for a `use` that stores at
// the index: indexes are read several turns before their stores, which lets the loads run ahead.
[[gnu::always_inline]] inline void Scatter(const RegisterList& list, auto use) {
  constexpr std::size_t kAtOnce = 8;
  const std::size_t size = list.size();
  if (size < kAtOnce) {
    for (std::size_t i = 0; i < size; ++i) use(list[i].index, list[i].rank);
    return;
  }
  const std::size_t last = size - kAtOnce;
  std::array<std::size_t, kAtOnce> indexes;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kAtOnce; ++i) indexes[i] = list[i].index;
  for (std::size_t group = 0; group < last;) {
    const std::size_t next = std::min(group + kAtOnce, last);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAtOnce; ++i)
      use(std::exchange(indexes[i], list[next + i].index), list[group + i].rank);
    group = next;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kAtOnce; ++i) use(indexes[i], list[last + i].rank);
}

inline void RaiseRanksTo(Ranks& ranks, const RegisterList& list) {
  Scatter(list, [&ranks](std::size_t index, unsigned rank) {
    ranks[index] = static_cast<std::uint8_t>(std::max<unsigned>(ranks[index], rank));
  });
}

}  // namespace footfall::hll
