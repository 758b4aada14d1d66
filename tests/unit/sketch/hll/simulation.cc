#include "unit/sketch/hll/simulation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <random>
#include <string>

#include "sketch/hll/bounds.h"
#include "sketch/hll/estimator.h"
#include "sketch/hll/overlap.h"

namespace footfall::hll {
namespace {

// Deals the visitors out from the highest rank down. The first to reach a register settles it, so
// only those who land on an open one need a place, and the rest are never drawn.
Ranks DrawRanks(std::mt19937_64& random, std::uint64_t visitors) {
  const auto share_of = [&](std::uint64_t whole, double chance) {
    return std::binomial_distribution<std::uint64_t>(whole, chance)(random);
  };
  std::array<std::uint64_t, kMaxHashedRank + 1> at_rank{};
  for (int rank = 1; rank <= kMaxHashedRank; ++rank) {
    at_rank[rank] = rank < kMaxHashedRank ? share_of(visitors, 0.5) : visitors;
    visitors -= at_rank[rank];
  }

  Ranks ranks{};
  std::array<std::uint16_t, kRegisterCount> indexes{};  // The first `open` are still empty.
  std::iota(indexes.begin(), indexes.end(), 0);
  std::size_t open = kRegisterCount;
  for (std::uint8_t rank = kMaxHashedRank; rank > 0 && open > 0; --rank) {
    const std::size_t places = open;
    const double chance = static_cast<double>(places) / kRegisterCount;
    for (auto left = share_of(at_rank[rank], chance); left > 0 && open > 0; --left) {
      const std::size_t place = random() % places;
      if (place >= open) continue;
      ranks[indexes[place]] = rank;
      indexes[place] = indexes[--open];
    }
  }
  return ranks;
}

class Scorecard {
 public:
  explicit Scorecard(std::uint64_t truth) : truth_(truth) {}

  void Add(std::uint64_t estimate, Bounds bounds = {}) {
    const double error = static_cast<double>(estimate) - static_cast<double>(truth_);
    errors_ += error;
    squares_ += error * error;
    held_ += bounds.low <= truth_ && truth_ <= bounds.high ? 1 : 0;
    widths_ += static_cast<double>(bounds.high - bounds.low);
    ++trials_;
  }

  Accuracy Summary() const {
    return {errors_ / trials_, std::sqrt(squares_ / trials_), held_ / trials_,
            widths_ / trials_ / 2};
  }

 private:
  std::uint64_t truth_;
  double errors_ = 0;
  double squares_ = 0;
  double held_ = 0;
  double widths_ = 0;
  int trials_ = 0;
};

std::uint64_t OverlapBySubtraction(const Ranks& a, const Ranks& b) {
  const std::uint64_t count_a = EstimateFromRanks(a);
  const std::uint64_t count_b = EstimateFromRanks(b);
  const std::uint64_t sum = count_a + count_b;
  return std::min({sum - std::min(sum, EstimateFromRanks(UnionOf(a, b))), count_a, count_b});
}

}  // namespace

Crowds HashedCrowds() {
  return [next = std::uint64_t{0}](std::uint64_t visitors) mutable {
    Ranks ranks{};
    for (; visitors > 0; --visitors) {
      const Register r = Hash(std::to_string(next++));
      ranks[r.index] = std::max(ranks[r.index], r.rank);
    }
    return ranks;
  };
}

Crowds DrawnCrowds(std::uint64_t seed) {
  return [random = std::mt19937_64(seed)](std::uint64_t visitors) mutable {
    return DrawRanks(random, visitors);
  };
}

Accuracy MeasureCount(const Crowds& crowds, std::uint64_t visitors, int trials) {
  Scorecard counts(visitors);
  for (int trial = 0; trial < trials; ++trial) {
    const std::uint64_t count = EstimateFromRanks(crowds(visitors));
    counts.Add(count, BoundsOf(count));
  }
  return counts.Summary();
}

OverlapAccuracy MeasureOverlap(const Crowds& crowds, SetSizes sizes, int trials) {
  Scorecard both(sizes.both);
  Scorecard subtraction(sizes.both);
  for (int trial = 0; trial < trials; ++trial) {
    const Ranks shared = crowds(sizes.both);
    const Ranks a = UnionOf(crowds(sizes.a - sizes.both), shared);
    const Ranks b = UnionOf(crowds(sizes.b - sizes.both), shared);
    const Overlap overlap = EstimateOverlap(a, b);
    both.Add(overlap.both, overlap.bounds);
    subtraction.Add(OverlapBySubtraction(a, b));
  }
  return {both.Summary(), subtraction.Summary().rms_error};
}

Ranks UnionOf(const Ranks& a, const Ranks& b) {
  Ranks ranks;
  for (std::size_t index = 0; index < kRegisterCount; ++index) {
    ranks[index] = std::max(a[index], b[index]);
  }
  return ranks;
}

}  // namespace footfall::hll
