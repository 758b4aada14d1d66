#include "sketch/hll/bounds.h"

#include <algorithm>
#include <cmath>

#include "sketch/hll/register.h"

namespace footfall::hll {
namespace {

// The Cramér-Rao bound, which the estimator all but attains.
double VarianceOfCount(double count) {
  // Fisher's information in one register about the logarithm of the count, if the number of
  // elements is a Poisson variable. `above` of them are expected to exceed the rank.
  double above = count / kRegisterCount;
  double information = std::exp(-above) * above * above;
  for (int rank = 1; rank <= kMaxRank; ++rank) {
    above /= 2;
    const double some = -std::expm1(-above);
    const double none = 1 - some;
    const double score = above * (none / some - 1);
    information += none * some * score * score;
  }
  // The number is in fact fixed, so the Poisson variable's own variance is no part of the error.
  return std::max(0.0, count * count / (kRegisterCount * information) - count);
}

}  // namespace

Bounds BoundsOf(std::uint64_t count) {
  if (count == 0) return {};
  count = std::min(count, kMaxCount);
  const auto size = static_cast<double>(count);
  const double reach = kDeviationsFor95 * std::sqrt(VarianceOfCount(size));

  // A count is the registers in use, which is exact, plus a rounded guess at the elements that
  // shared one. Bounding that guess keeps the rounding from costing small counts their 95%.
  const double shared = size + kRegisterCount * std::expm1(-size / kRegisterCount);
  const double below = std::round(shared) - std::round(std::max(0.0, shared - reach));
  const double above = std::round(shared + reach) - std::round(shared);
  return {count - static_cast<std::uint64_t>(below),
          std::min(count + static_cast<std::uint64_t>(above), kMaxCount)};
}

}  // namespace footfall::hll
