#include "sketch/hll/joint_likelihood.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace footfall::hll {
namespace {

// The highest rank takes what is left, which is as much as the rank before it.
double ChanceAt(int rank) {
  return std::ldexp(1.0, -std::min(rank, kMaxHashedRank - 1) - kIndexBits);
}

double ChanceAbove(int rank) { return rank < kMaxHashedRank ? ChanceAt(rank) : 0; }

}  // namespace

JointLikelihood::JointLikelihood(const Ranks& a, const Ranks& b) {
  // A rank that no hash can produce is read as the highest that one can.
  std::array<std::array<std::uint16_t, kMaxHashedRank + 1>, kMaxHashedRank + 1> pairs{};
  for (std::size_t index = 0; index < kRegisterCount; ++index) {
    ++pairs[std::min(a[index], kMaxHashedRank)][std::min(b[index], kMaxHashedRank)];
  }

  for (int low = 0; low <= kMaxHashedRank; ++low) {
    levels_[low].equal = pairs[low][low];
    for (int high = low + 1; high <= kMaxHashedRank; ++high) {
      levels_[low].lower[0] += pairs[low][high];
      levels_[high].higher[1] += pairs[low][high];
      levels_[low].lower[1] += pairs[high][low];
      levels_[high].higher[0] += pairs[high][low];
    }
  }

  for (int rank = 0; rank <= kMaxHashedRank; ++rank) {
    const Level& level = levels_[rank];
    room_both_ += (level.lower[0] + level.lower[1] + level.equal) * ChanceAbove(rank);
    for (const int side : {0, 1}) {
      const double registers = level.lower[side] + level.higher[side] + level.equal;
      room_only_[side] += registers * ChanceAbove(rank);
      exceeds_[side] = exceeds_[side] || level.higher[side] > 0;
      if (rank == 0 || registers == 0) continue;
      lowest_rank_ = std::min(lowest_rank_, rank);
      highest_rank_ = rank;
    }
  }
}

// Goes down the ranks, because two tries at one rank are as good as one at the rank below. That
// saves an exponential for each.
template <typename Visit>
void JointLikelihood::ForEachLevel(const Fit& fit, Visit visit) const {
  const double chance = ChanceAt(highest_rank_);
  const auto hit = [&](double size) { return -std::expm1(-chance * size); };
  Hits hits{chance, {hit(fit.only[0]), hit(fit.only[1])}, hit(fit.both)};
  for (int rank = highest_rank_; rank >= lowest_rank_; --rank) {
    visit(levels_[rank], hits);
    if (rank == kMaxHashedRank) continue;
    const auto twice = [](double p) { return p * (2 - p); };
    hits = {2 * hits.chance, {twice(hits.only[0]), twice(hits.only[1])}, twice(hits.both)};
  }
}

double JointLikelihood::LogLikelihood(const Fit& fit) const {
  double sum = -fit.only[0] * room_only_[0] - fit.only[1] * room_only_[1] - fit.both * room_both_;
  const auto add = [&](double registers, double chance) {
    if (registers > 0) sum += registers * std::log(chance);
  };
  ForEachLevel(fit, [&](const Level& level, const Hits& hits) {
    add(level.equal, hits.Tie());
    for (const int side : {0, 1}) {
      add(level.lower[side], hits.Sketch(side));
      add(level.higher[side], hits.only[side]);
    }
  });
  return sum;
}

double JointLikelihood::Slope(const Fit& fit) const {
  double pull = 0;
  ForEachLevel(fit, [&](const Level& level, const Hits& hits) {
    const auto add = [&](double registers, double chance) {
      pull += registers * hits.chance * (1 - chance) / chance;
    };
    add(level.equal, hits.Tie());
    for (const int side : {0, 1}) add(level.lower[side], hits.Sketch(side));
  });
  return pull - room_both_;
}

// A size is likeliest where the slope of the hits' logarithms, the pull, equals the room. The pull
// falls roughly as 1 / size, so Newton's method is applied to its reciprocal. The two sizes barely
// affect each other, and each takes its own step.
JointLikelihood::Sides JointLikelihood::NewtonStep(const Fit& fit) const {
  Sides pull{};
  Sides fall{};
  ForEachLevel(fit, [&](const Level& level, const Hits& hits) {
    for (const int side : {0, 1}) {
      const auto add = [&](double registers, double slope) {
        pull[side] += registers * slope;
        fall[side] += registers * slope * (slope + hits.chance);
      };
      const double growth = hits.chance * (1 - hits.only[side]);
      add(level.equal, growth * (1 - hits.both) * hits.only[1 - side] / hits.Tie());
      add(level.lower[side], growth * (1 - hits.both) / hits.Sketch(side));
      add(level.higher[side], growth / hits.only[side]);
    }
  });

  Sides next{};
  for (const int side : {0, 1}) {
    if (room_only_[side] == 0) {  // Every register is full.
      next[side] = exceeds_[side] ? kMaxSize : kMinSize;
      continue;
    }
    // No register pulls by more than 1 / size.
    const double most = std::min(kRegisterCount / room_only_[side], kMaxSize);
    const double step = fall[side] > 0
                            ? (pull[side] / room_only_[side] - 1) * pull[side] / fall[side]
                            : -fit.only[side];
    next[side] = std::clamp(fit.only[side] + step, kMinSize, most);
  }
  return next;
}

JointLikelihood::Fit JointLikelihood::FitGiven(double both, Sides only) const {
  constexpr int kMaxSteps = 8;
  constexpr double kTolerance = 1e-5;

  const auto limited = [](double size) { return std::clamp(size, kMinSize, kMaxSize); };
  Fit fit{.only = {limited(only[0]), limited(only[1])}, .both = limited(both)};
  for (int step = 0; step < kMaxSteps; ++step) {
    only = fit.only;
    fit.only = NewtonStep(fit);
    const auto settled = [&](int side) {
      return std::abs(fit.only[side] - only[side]) <= kTolerance * only[side];
    };
    if (settled(0) && settled(1)) break;
  }
  return fit;
}

}  // namespace footfall::hll
