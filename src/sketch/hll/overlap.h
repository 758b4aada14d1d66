// How many elements two sketches share, by joint maximum likelihood (Ertl, arXiv 1702.01284).
// docs/internals/accuracy.md compares it with subtracting the union from the sum of the counts.
#pragma once

#include <cstdint>

#include "sketch/hll/bounds.h"
#include "sketch/hll/register.h"

namespace footfall::hll {

// The parts are estimated together, and need not add up exactly to the sketches' counts. None is
// above the count of a sketch that it is part of.
struct Overlap {
  std::uint64_t both = 0;
  Bounds bounds;  // 95%, on `both`, which is within them.
  std::uint64_t only_a = 0;
  std::uint64_t only_b = 0;

  friend bool operator==(const Overlap&, const Overlap&) = default;
};

// Accepts any ranks up to kMaxRank, allocates nothing, and takes a bounded number of steps.
//
// If merging one sketch into the other would change nothing, `both` is its count. That is also so
// when it is too small to show beside the other, and then the bounds reach down to 0.
Overlap EstimateOverlap(const Ranks& a, const Ranks& b);

}  // namespace footfall::hll
