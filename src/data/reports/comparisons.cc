#include "data/reports/comparisons.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "sketch/fine/intersection.h"
#include "sketch/hll/overlap.h"

namespace footfall::series {
namespace {

using fine::Cardinality;

std::optional<std::vector<fine::Set>> FineSetsOf(std::span<const Visitors> all) {
  std::vector<fine::Set> sets;
  sets.reserve(all.size());
  for (const Visitors& visitors : all) {
    if (visitors.fine() == nullptr) return std::nullopt;
    sets.push_back(*visitors.fine());
  }
  return sets;
}

Cardinality SharedBy(const hll::Ranks& a, const hll::Ranks& b) {
  const hll::Overlap overlap = hll::EstimateOverlap(a, b);
  return {overlap.both, overlap.bounds};
}

Newcomers EstimateNewcomers(const Visitors& visitors, const Visitors& earlier) {
  const Cardinality all = visitors.Measure();
  const hll::Overlap overlap = hll::EstimateOverlap(visitors.Ranks(), earlier.Ranks());
  const std::uint64_t count = std::min(overlap.only_a, all.count);
  // The errors of the whole and of the overlap are taken as independent, which errs on the wide
  // side.
  const auto reach = [](std::uint64_t a, std::uint64_t b) {
    return fine::RoundCount(std::hypot(static_cast<double>(a), static_cast<double>(b)));
  };
  const std::uint64_t below = reach(all.count - all.bounds.low, overlap.bounds.high - overlap.both);
  const std::uint64_t above = reach(all.bounds.high - all.count, overlap.both - overlap.bounds.low);
  return {{count, {count - std::min(count, below), std::min(count + above, all.bounds.high)}},
          all.count - count};
}

}  // namespace

Overlap OverlapOf(const Visitors& a, const Visitors& b) {
  if (a.fine() == nullptr || b.fine() == nullptr) {
    const hll::Overlap overlap = hll::EstimateOverlap(a.Ranks(), b.Ranks());
    return {{overlap.both, overlap.bounds}, overlap.only_a, overlap.only_b};
  }
  const fine::Set sets[] = {a.fine()->Flatten(), b.fine()->Flatten()};
  Cardinality both = CountIntersection(sets);
  both.is_exact = sets[0].is_exact() && sets[1].is_exact();  // It speaks for all three.
  return {both, CountIntersection({{sets[0]}}, sets[1]).count,
          CountIntersection({{sets[1]}}, sets[0]).count};
}

Newcomers NewcomersOf(const Visitors& visitors, const Visitors& earlier) {
  if (!earlier.found()) return {visitors.Measure()};
  if (visitors.fine() == nullptr || earlier.fine() == nullptr)
    return EstimateNewcomers(visitors, earlier);
  const fine::Set all = visitors.fine()->Flatten();
  const Cardinality fresh = CountIntersection({{all}}, *earlier.fine()).AtMost(all.Count().count);
  return {fresh, all.Count().count - fresh.count};
}

std::optional<std::vector<Cardinality>> FunnelOf(std::span<const Visitors> steps) {
  std::vector<Cardinality> counts;
  counts.reserve(steps.size());
  std::optional<std::vector<fine::Set>> sets = FineSetsOf(steps);
  if (!sets) {
    if (steps.size() > 2) return std::nullopt;
    counts.push_back(steps[0].Measure());
    if (steps.size() == 2) counts.push_back(SharedBy(steps[0].Ranks(), steps[1].Ranks()));
    return counts;
  }
  for (fine::Set& set : *sets) {
    set = set.Flatten();
    const Cardinality count = fine::CountIntersection(std::span(*sets).first(counts.size() + 1));
    counts.push_back(counts.empty() ? count : count.AtMost(counts.back().count));
  }
  return counts;
}

std::optional<std::vector<fine::Cohort>> CohortsOf(std::span<const Visitors> steps,
                                                   std::span<const Visitors> earlier) {
  const std::optional<std::vector<fine::Set>> fine_steps = FineSetsOf(steps);
  const std::optional<std::vector<fine::Set>> fine_earlier = FineSetsOf(earlier);
  if (fine_steps && fine_earlier) return fine::FollowCohorts(*fine_steps, *fine_earlier);
  if (!earlier.empty()) return std::nullopt;

  std::vector<hll::Ranks> ranks(steps.size());
  std::ranges::transform(steps, ranks.begin(), &Visitors::Ranks);
  std::vector<fine::Cohort> cohorts(steps.size());
  for (std::size_t step = 0; step < steps.size(); ++step) {
    cohorts[step].size = steps[step].Measure();
    for (std::size_t later = step + 1; later < steps.size(); ++later)
      cohorts[step].returning.push_back(SharedBy(ranks[step], ranks[later]));
  }
  return cohorts;
}

}  // namespace footfall::series
