// An element that raises a given register, for logging a PFADD without its visitors. On eight
// bytes every step of the hash can be undone.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sketch/hll/register.h"

namespace footfall::hll {

// `r.rank` is from 1 to kMaxHashedRank.
constexpr std::array<char, 8> StandIn(Register r) {
  constexpr std::uint64_t kInverse = 0x5f7a0ea7e59b19bd;
  static_assert(kInverse * kMurmurMultiplier == 1);

  // The highest rank is that of a hash with no bit above the index.
  const std::uint64_t hash = r.index | std::uint64_t{1} << (kIndexBits - 1) << r.rank;
  const std::uint64_t mixed = Fold(Fold(hash) * kInverse) * kInverse;
  const std::uint64_t word = mixed ^ kMurmurSeed ^ (8 * kMurmurMultiplier);
  return std::bit_cast<std::array<char, 8>>(Fold(word * kInverse) * kInverse);
}

}  // namespace footfall::hll
