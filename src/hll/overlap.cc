#include "hll/overlap.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "hll/estimator.h"
#include "hll/joint_likelihood.h"
#include "hll/kernels.h"

namespace footfall::hll {
namespace {

using Fit = JointLikelihood::Fit;

std::uint64_t CountOf(const Ranks& ranks) {
  const auto count = EstimateFromTally(SurveyRanks(ranks).tally);
  return count ? *count : EstimateFromRanks(ranks);
}

std::uint64_t RoundAtMost(std::uint64_t most, double size) {
  return std::min(most, static_cast<std::uint64_t>(std::round(size)));
}

// The likeliest fit with `both` from `low` to `high`, by golden-section search.
Fit FindPeak(const JointLikelihood& likelihood, double low, double high,
             const std::array<double, 2>& start) {
  constexpr int kSteps = 28;  // To about a millionth of the range.
  const auto probe = [](double from, double to) {
    return std::lerp(to, from, 1 / std::numbers::phi);
  };

  Fit best = likelihood.FitGiven(probe(low, high), start);
  for (int step = 0; step < kSteps; ++step) {
    const double far = best.both - low > high - best.both ? low : high;
    Fit other = likelihood.FitGiven(probe(best.both, far), best.only);
    if (other.log_likelihood > best.log_likelihood) std::swap(best, other);
    (other.both < best.both ? low : high) = other.both;
  }
  return best;
}

// A likelihood-ratio test at 95%. The likelihood takes the overlap for a Poisson variable, and so
// would give 100 +- 20 even where the sketches leave no doubt. A deviance is a squared distance
// over a variance, so that variable's share is removed by subtracting reciprocals:
//
//   1 / deviance - 1 / poisson_deviance >= 1 / limit
bool IsPlausible(const Fit& fit, const Fit& peak) {
  constexpr double kLimit = kDeviationsFor95 * kDeviationsFor95;
  const double deviance = 2 * (peak.log_likelihood - fit.log_likelihood);
  const double poisson_deviance =
      2 * (fit.both - peak.both - peak.both * std::log(fit.both / peak.both));
  return deviance * (poisson_deviance + kLimit) <= kLimit * poisson_deviance;
}

// The last plausible overlap on the way from the peak to `end`, by bisection.
double FindEdge(const JointLikelihood& likelihood, const Fit& peak, double end) {
  constexpr int kMaxSteps = 20;
  constexpr double kCloseEnough = 0.01;

  Fit inside = peak;
  for (int step = 0; step < kMaxSteps && std::abs(end - inside.both) > kCloseEnough; ++step) {
    const Fit middle = likelihood.FitGiven((inside.both + end) / 2, inside.only);
    if (IsPlausible(middle, peak)) {
      inside = middle;
    } else {
      end = middle.both;
    }
  }
  return end;
}

}  // namespace

Overlap EstimateOverlap(const Ranks& a, const Ranks& b) {
  const std::uint64_t count_a = CountOf(a);
  const std::uint64_t count_b = CountOf(b);
  const std::uint64_t smaller = std::min(count_a, count_b);
  const Bounds whole = BoundsOf(smaller);
  if (a == b) return {.both = smaller, .bounds = whole};
  if (smaller == 0) return {.only_a = count_a, .only_b = count_b};

  // If a nested sketch ties in no register, every overlap up to its size is equally likely. The
  // search is kept to the top of that range.
  const JointLikelihood likelihood(a, b);
  const double least = likelihood.nested() ? static_cast<double>(whole.low) : 0;
  const double most = static_cast<double>(whole.high) + 0.5;
  const Fit peak = FindPeak(likelihood, least, most,
                            {static_cast<double>(count_a), static_cast<double>(count_b)});

  const std::uint64_t both = likelihood.nested() ? smaller : RoundAtMost(smaller, peak.both);
  const std::uint64_t low = RoundAtMost(both, FindEdge(likelihood, peak, 0));
  const std::uint64_t high = RoundAtMost(whole.high, FindEdge(likelihood, peak, most));
  return {.both = both,
          .bounds = {low, std::max(high, both)},
          .only_a = RoundAtMost(count_a, peak.only[0]),
          .only_b = RoundAtMost(count_b, peak.only[1])};
}

}  // namespace footfall::hll
