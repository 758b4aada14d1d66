// How far the true number of elements may be from a count. docs/internals/accuracy.md has the
// measurements.
#pragma once

#include <cstdint>

namespace footfall::hll {

// Both ends are included.
struct Bounds {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  friend bool operator==(const Bounds&, const Bounds&) = default;
};

// 95% of a normal distribution is within this many standard deviations of its mean.
inline constexpr double kDeviationsFor95 = 1.959964;

inline constexpr std::uint64_t kMaxCount = INT64_MAX;

// 95% bounds on the true number, with low <= count <= high <= kMaxCount. A count above kMaxCount,
// which no sketch gives, is taken as that.
Bounds BoundsOf(std::uint64_t count);

}  // namespace footfall::hll
