// How likely two sketches are, given the sizes of the three parts of their sets: only in A, only in
// B, and in both (Ertl, arXiv 1702.01284).
//
// Each size is taken as the mean of a Poisson variable, which makes the registers independent. An
// element then hits a given register at rank k with the chance c = 2^-k / 16,384, and above k with
// the same chance. So a register of rank k says that no element hit above it, exp(-c * size), and
// that some element hit at it, 1 - exp(-c * size). The other sketch tells which part that element
// is from: the higher of two ranks cannot be from the shared part.
#pragma once

#include <array>

#include "sketch/hll/register.h"

namespace footfall::hll {

class JointLikelihood {
 public:
  // Sizes are kept within these, so that every logarithm and quotient is finite.
  static constexpr double kMinSize = 1e-9;
  static constexpr double kMaxSize = 0x1p63;

  using Sides = std::array<double, 2>;  // For A, and for B.

  struct Fit {
    Sides only;
    double both;
  };

  JointLikelihood(const Ranks& a, const Ranks& b);

  // Whether any register of A (side 0) or B (side 1) is above the other sketch's.
  bool exceeds(int side) const { return exceeds_[side]; }

  // The likeliest sizes of the other two parts, given `both`. The search starts from `only`.
  Fit FitGiven(double both, Sides only) const;

  double LogLikelihood(const Fit& fit) const;

  // The derivative of the log-likelihood by `both`.
  double Slope(const Fit& fit) const;

 private:
  // How many registers have one rank, by how the other sketch's compares.
  struct Level {
    Sides lower{};
    Sides higher{};
    double equal = 0;
  };

  // The chances that each part hits a register at one rank.
  struct Hits {
    // The chance that a sketch is hit, and that both are.
    double Sketch(int side) const { return both + (1 - both) * only[side]; }
    double Tie() const { return both + (1 - both) * only[0] * only[1]; }

    double chance;  // For one element.
    Sides only;
    double both;
  };

  template <typename Visit>
  void ForEachLevel(const Fit& fit, Visit visit) const;
  Sides NewtonStep(const Fit& fit) const;

  std::array<Level, kMaxHashedRank + 1> levels_{};
  int lowest_rank_ = kMaxHashedRank;  // In use, other than 0.
  int highest_rank_ = 0;
  std::array<bool, 2> exceeds_{};

  // The chance that one more element in a part would have raised a register.
  Sides room_only_{};
  double room_both_ = 0;
};

}  // namespace footfall::hll
