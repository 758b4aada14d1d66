#include "sketch/hll/estimator.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

// The order of every floating-point operation here is part of the result.

namespace footfall::hll {
namespace {

constexpr double kM = kRegisterCount;

// Corrects for the share `x` of registers that are empty.
double Sigma(double x) {
  if (x == 1) return std::numeric_limits<double>::infinity();
  double sum = x;
  for (double scale = 1;; scale *= 2) {
    x *= x;
    const double next = sum + x * scale;
    if (next == sum) return sum;
    sum = next;
  }
}

// Corrects for the share 1 - `x` of registers that ran out of hash bits.
double Tau(double x) {
  if (x == 0 || x == 1) return 0;
  double sum = 1 - x;
  for (double scale = 0.5;; scale /= 2) {
    x = std::sqrt(x);
    const double next = sum - (1 - x) * (1 - x) * scale;
    if (next == sum) return sum / 3;
    sum = next;
  }
}

std::uint64_t CountFromSum(double sum, std::uint32_t zeros) {
  constexpr double kAlpha = std::numbers::log2e / 2;
  const double count = kAlpha * kM * kM / (sum + kM * Sigma(zeros / kM));
  return count < 0x1p63 ? std::llround(count) : std::numeric_limits<std::int64_t>::max();
}

std::uint64_t CountFromWeight(std::uint64_t weight, std::uint32_t zeros) {
  constexpr double kUnit = 0.5 / Tally::WeightOf(1);
  return CountFromSum(static_cast<double>(weight) * kUnit, zeros);
}

}  // namespace

std::optional<std::uint64_t> EstimateFromTally(const Tally& tally) {
  const std::uint64_t count = CountFromWeight(tally.weight, tally.zeros);
  if (tally.inexact == 0) return count;

  // Each inexact register weighs between nothing and one unit, and rounding keeps order. So if
  // both extremes give one count, the fold gives it too.
  if (count == CountFromWeight(tally.weight + tally.inexact, tally.zeros)) return count;
  return std::nullopt;
}

std::uint64_t EstimateFromRanks(const Ranks& ranks) {
  std::array<std::uint32_t, kMaxRank + 1> histogram{};
  for (const std::uint8_t rank : ranks) ++histogram[rank];

  // As in Redis, a rank that no hash can produce weighs nothing.
  double sum = kM * Tau((kM - histogram[kMaxHashedRank]) / kM);
  for (int rank = kMaxHashedRank - 1; rank > 0; --rank) sum = (sum + histogram[rank]) / 2;
  return CountFromSum(sum, histogram[0]);
}

// The count is highest if the registers that are set weigh nothing, and then rises with their
// number.
std::uint64_t FewestRegistersFor(std::uint64_t count) {
  std::uint32_t low = 0;
  for (std::uint32_t high = kRegisterCount; low < high;) {
    const std::uint32_t middle = (low + high) / 2;
    if (CountFromSum(0, static_cast<std::uint32_t>(kRegisterCount) - middle) >= count) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace footfall::hll
