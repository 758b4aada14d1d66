#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"

namespace footfall::hll {

// Calls `use(index, rank)` for each register. It is for a `use` that stores at the index: indexes
// are read several turns before their stores, which lets the loads run ahead. The last come from
// the list's margin, and are not used.
[[gnu::always_inline]] inline void Scatter(const RegisterList& list, auto use) {
  constexpr std::size_t kAtOnce = 8;
  const std::uint16_t* const indexes = list.indexes();
  const std::uint8_t* const ranks = list.ranks();
  const std::size_t size = list.size();
  std::array<std::size_t, kAtOnce> next;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < kAtOnce; ++i) next[i] = indexes[i];
  std::size_t at = 0;
  for (; at + kAtOnce <= size; at += kAtOnce) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAtOnce; ++i)
      use(std::exchange(next[i], indexes[at + kAtOnce + i]), ranks[at + i]);
  }
  for (; at < size; ++at) use(indexes[at], ranks[at]);
}

inline void RaiseRanksTo(Ranks& ranks, const RegisterList& list) {
  Scatter(list, [&ranks](std::size_t index, unsigned rank) {
    ranks[index] = static_cast<std::uint8_t>(std::max<unsigned>(ranks[index], rank));
  });
}

}  // namespace footfall::hll
