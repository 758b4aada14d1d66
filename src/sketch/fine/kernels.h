// The loops over fine registers and bitmaps, each run with the best instructions of this CPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace footfall::fine {

// Every run of values that these take is a multiple of this long.
inline constexpr std::size_t kValuesPerBlock = 32;

// `bytes` are as many other values.
void RaiseValues(std::string_view bytes, std::span<std::uint16_t> values);

// The values of some visitors, each beside what other sets have at the same position.
struct Comparison {
  std::span<const std::uint16_t> visitors;  // 0 for none.
  const std::uint16_t* lowest_wanted;       // Of the sets that a visitor should be in.
  const std::uint16_t* highest_wanted;
  const std::uint16_t* unwanted;  // Of the set that it should not be in.
};

// A set has a visitor if it has the same value, and lacks it if it has a lower one. A higher value
// hides the answer, and then the visitor is neither a hit nor a miss.
struct Verdicts {
  std::size_t hits = 0;
  std::size_t misses = 0;
};

// Ignores that many of each value's lowest bits.
Verdicts Compare(const Comparison& values, int ignored_bits);

std::uint64_t CountCommonBits(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b);

}  // namespace footfall::fine
