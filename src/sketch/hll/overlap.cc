#include "sketch/hll/overlap.h"

#include <algorithm>
#include <cmath>

#include "sketch/hll/estimator.h"
#include "sketch/hll/joint_likelihood.h"
#include "sketch/hll/kernels.h"

namespace footfall::hll {
namespace {

using Fit = JointLikelihood::Fit;

std::uint64_t CountOf(const Ranks& ranks) {
  const auto count = EstimateFromTally(SurveyRanks(ranks).tally);
  return count ? *count : EstimateFromRanks(ranks);
}

std::uint64_t RoundAtMost(std::uint64_t most, double size) {
  const double rounded = std::round(std::clamp(size, 0.0, JointLikelihood::kMaxSize));
  return std::min(most, static_cast<std::uint64_t>(rounded));
}

// The last fit that `holds` as its overlap moves from `fit`'s to `end`. The range may span many
// orders of magnitude, so it is halved on a logarithmic scale.
template <typename Predicate>
Fit Bisect(const JointLikelihood& likelihood, Fit fit, double end, Predicate holds) {
  constexpr int kSteps = 22;  // The widest range ends within two parts in 100,000.
  for (int step = 0; step < kSteps; ++step) {
    const Fit middle = likelihood.FitGiven(std::sqrt(fit.both * end), fit.only);
    if (holds(middle)) {
      fit = middle;
    } else {
      end = middle.both;
    }
  }
  return fit;
}

// How far the log-likelihood falls from its peak at the end of a 95% interval. Where the evidence
// is that nothing was seen, it is not shaped like a bell, and must fall by -ln(0.05).
constexpr double kUsualDrop = kDeviationsFor95 * kDeviationsFor95 / 2;
constexpr double kDropIfUnseen = 2.995732;

// The overlap, on the side of `end`, at which the log-likelihood has fallen by `drop`.
//
// A fit's overlap is the mean of a Poisson variable. Bounds on that would be 100 +- 20 even where
// the sketches leave no doubt of 100. So each fit stands for the number of shared elements that it
// expects, given the sketches, and that number's likelihood is the fit's divided by the Poisson
// chance of it. This is a saddle-point approximation.
double FindEdge(const JointLikelihood& likelihood, const Fit& peak, double end, double drop) {
  const auto number_of = [&](const Fit& fit) {
    return std::max(fit.both * (1 + likelihood.Slope(fit)), JointLikelihood::kMinSize);
  };
  const double least = likelihood.LogLikelihood(peak) - drop;
  return number_of(Bisect(likelihood, peak, end, [&](const Fit& fit) {
    const double number = number_of(fit);
    const double log_poisson = number - fit.both - number * std::log(number / fit.both);
    return likelihood.LogLikelihood(fit) - log_poisson >= least;
  }));
}

}  // namespace

Overlap EstimateOverlap(const Ranks& a, const Ranks& b) {
  const std::uint64_t count_a = CountOf(a);
  const std::uint64_t count_b = CountOf(b);
  const std::uint64_t smaller = std::min(count_a, count_b);
  const Bounds whole = BoundsOf(smaller);
  if (a == b) return {.both = smaller, .bounds = whole};
  if (smaller == 0) return {.only_a = count_a, .only_b = count_b};

  const JointLikelihood likelihood(a, b);
  const bool nested = !likelihood.exceeds(0) || !likelihood.exceeds(1);

  // If a nested sketch ties in no register, every overlap up to its size is equally likely. So
  // the search is kept to the top of that range.
  const Fit start =
      likelihood.FitGiven(nested ? static_cast<double>(whole.low) : 0,
                          {static_cast<double>(count_a), static_cast<double>(count_b)});
  const Fit peak = Bisect(likelihood, start, static_cast<double>(whole.high) + 1,
                          [&](const Fit& fit) { return likelihood.Slope(fit) > 0; });
  const double low =
      FindEdge(likelihood, peak, JointLikelihood::kMinSize, nested ? kDropIfUnseen : kUsualDrop);
  const double high = FindEdge(likelihood, peak, JointLikelihood::kMaxSize, kUsualDrop);

  const std::uint64_t both = nested ? smaller : RoundAtMost(smaller, peak.both);
  return {.both = both,
          .bounds = {RoundAtMost(both, low), std::max(both, RoundAtMost(whole.high, high))},
          .only_a = likelihood.exceeds(0) ? RoundAtMost(count_a, peak.only[0]) : 0,
          .only_b = likelihood.exceeds(1) ? RoundAtMost(count_b, peak.only[1]) : 0};
}

}  // namespace footfall::hll
