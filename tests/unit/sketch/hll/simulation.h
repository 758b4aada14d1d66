// Measures counts, overlaps and their bounds on sets of known sizes. The tests run a few trials,
// and tests/bench/accuracy.cc many.
#pragma once

#include <cstdint>
#include <functional>

#include "sketch/hll/register.h"

namespace footfall::hll {

// For tests. Bounds that hold 95% of the time fall below this coverage in one run of 2,000.
inline constexpr int kQuickTrials = 100;
inline constexpr double kQuickCoverage = 0.87;

// Each call gives the sketch of that many visitors, none of whom it has given before.
using Crowds = std::function<Ranks(std::uint64_t visitors)>;

// Hashes consecutive decimal numbers.
Crowds HashedCrowds();

// Draws what an ideal hash would leave, in a time that does not grow with the visitors.
Crowds DrawnCrowds(std::uint64_t seed);

// Errors and widths are in visitors.
struct Accuracy {
  double mean_error = 0;
  double rms_error = 0;
  double coverage = 0;    // The share of trials whose bounds held the truth.
  double half_width = 0;  // Of the bounds, on average.
};

Accuracy MeasureCount(const Crowds& crowds, std::uint64_t visitors, int trials);

struct SetSizes {
  std::uint64_t a;
  std::uint64_t b;
  std::uint64_t both;
};

struct OverlapAccuracy {
  Accuracy both;
  double subtraction_rms_error = 0;  // Of A + B - union, kept from 0 to the smaller count.
};

OverlapAccuracy MeasureOverlap(const Crowds& crowds, SetSizes sizes, int trials);

Ranks UnionOf(const Ranks& a, const Ranks& b);

}  // namespace footfall::hll
