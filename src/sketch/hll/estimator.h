// From registers to a count, by Ertl's improved estimator (arXiv 1702.01284, algorithm 6).
//
// The estimator needs the number of empty registers and the sum of 2^-rank over the others. Redis
// folds that sum in doubles, from the highest rank down. Up to rank 39 no step of the fold can
// round, so an integer sum gives the same bits, and can be vectorised or kept up to date.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sketch/hll/register.h"

namespace footfall::hll {

struct Tally {
  static constexpr std::uint8_t kMaxExactRank = 39;

  // 2^-rank, in units of 2^-kMaxExactRank; nothing for the ranks that are counted apart.
  static constexpr std::uint64_t WeightOf(std::uint8_t rank) {
    constexpr std::uint64_t kOne = std::uint64_t{1} << kMaxExactRank;
    return (kOne >> rank) % kOne;
  }

  void Add(std::uint8_t rank) {
    weight += WeightOf(rank);
    zeros += rank == 0 ? 1 : 0;
    inexact += rank > kMaxExactRank ? 1 : 0;
  }

  void Remove(std::uint8_t rank) {
    weight -= WeightOf(rank);
    zeros -= rank == 0 ? 1 : 0;
    inexact -= rank > kMaxExactRank ? 1 : 0;
  }

  friend bool operator==(const Tally&, const Tally&) = default;

  std::uint64_t weight = 0;
  std::uint32_t zeros = 0;
  std::uint32_t inexact = 0;  // Registers above kMaxExactRank.
};

// Tally::WeightOf as a table, which is quicker in a loop.
inline constexpr auto kRankWeights = [] {
  std::array<std::uint64_t, kMaxRank + 1> weights{};
  for (std::uint8_t rank = 0; rank <= kMaxRank; ++rank) weights[rank] = Tally::WeightOf(rank);
  return weights;
}();

// Redis's count, at most INT64_MAX. Empty in the rare case that it depends on the inexact ranks.
std::optional<std::uint64_t> EstimateFromTally(const Tally& tally);

// The same count by the long way, which always answers.
std::uint64_t EstimateFromRanks(const Ranks& ranks);

// No sketch that has fewer registers set can have that count, whatever their ranks.
std::uint64_t FewestRegistersFor(std::uint64_t count);

}  // namespace footfall::hll
