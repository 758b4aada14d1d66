#include "sketch/hll/overlap.h"

#include <algorithm>
#include <initializer_list>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/estimator.h"
#include "unit/sketch/hll/model.h"
#include "unit/sketch/hll/simulation.h"

namespace footfall::hll {

void PrintTo(const Overlap& overlap, std::ostream* out) {
  *out << overlap.both << " (" << overlap.bounds.low << " to " << overlap.bounds.high << "), only "
       << overlap.only_a << " and " << overlap.only_b;
}

namespace {

Ranks RanksOfNames(std::initializer_list<std::string_view> names) {
  Ranks ranks{};
  for (const std::string_view name : names) {
    const Register r = Hash(name);
    ranks[r.index] = std::max(ranks[r.index], r.rank);
  }
  return ranks;
}

TEST(OverlapTest, IsExactForAFewVisitors) {
  const Ranks two = RanksOfNames({"ann", "bob"});
  EXPECT_EQ(EstimateOverlap(two, RanksOfNames({"bob", "cy", "di"})), (Overlap{1, {1, 1}, 1, 2}));
  EXPECT_EQ(EstimateOverlap(two, RanksOfNames({"cy"})), (Overlap{0, {0, 0}, 2, 1}));
  EXPECT_EQ(EstimateOverlap(two, RanksOfNames({"bob"})), (Overlap{1, {1, 1}, 1, 0}));
  EXPECT_EQ(EstimateOverlap(two, two), (Overlap{2, {2, 2}, 0, 0}));
}

TEST(OverlapTest, AgreesWithTheCountOfAnIdenticalOrOnlySketch) {
  Random random(1);
  for (const int doublings : {-10, -3, 0, 6, 30}) {
    const Ranks ranks{Crowded(random, doublings).ranks};
    const std::uint64_t count = EstimateFromRanks(ranks);
    EXPECT_EQ(EstimateOverlap(ranks, ranks), (Overlap{count, BoundsOf(count), 0, 0}));
    EXPECT_EQ(EstimateOverlap(ranks, {}), (Overlap{0, {0, 0}, count, 0}));
    EXPECT_EQ(EstimateOverlap({}, ranks), (Overlap{0, {0, 0}, 0, count}));
  }
  EXPECT_EQ(EstimateOverlap({}, {}), Overlap{});
}

TEST(OverlapTest, ASubsetIsAllOverlap) {
  const Crowds crowds = DrawnCrowds(2);
  const Ranks part = crowds(5000);
  const Overlap overlap = EstimateOverlap(part, UnionOf(part, crowds(20'000)));
  EXPECT_EQ(overlap.both, EstimateFromRanks(part));
  EXPECT_EQ(overlap.only_a, 0);
  EXPECT_NEAR(static_cast<double>(overlap.only_b), 20'000, 500);
  EXPECT_GT(overlap.bounds.low, 4900);
}

TEST(OverlapTest, BoundsAdmitThatAFewCannotBeSeenBesideABillion) {
  const Ranks few = RanksOfNames({"ann", "bob", "cy"});
  const Ranks billion = DrawnCrowds(3)(1'000'000'000);
  const Overlap overlap = EstimateOverlap(few, billion);
  EXPECT_EQ(overlap, (Overlap{3, {0, 3}, 0, overlap.only_b}));
  EXPECT_NEAR(static_cast<double>(overlap.only_b), 1e9, 3e7);
}

// Here the likelihood peaks at the edge of its range, where it is not shaped like a bell.
TEST(OverlapTest, BoundsAllowForOutsidersWhoLeftNoTrace) {
  const Accuracy subset = MeasureOverlap(DrawnCrowds(4), {100, 100'000, 100}, kQuickTrials).both;
  // An outsider shows with a chance of 0.12, so 24 of them all hide one time in twenty.
  EXPECT_NEAR(2 * subset.half_width, 24, 3);
}

TEST(OverlapTest, MeasuresSmallDifferencesBetweenLargeSets) {
  const Crowds crowds = DrawnCrowds(8);
  const Ranks shared = crowds(1'000'000);
  const Overlap overlap =
      EstimateOverlap(UnionOf(shared, crowds(5000)), UnionOf(shared, crowds(20'000)));
  EXPECT_NEAR(static_cast<double>(overlap.only_a), 5000, 2000);
  EXPECT_NEAR(static_cast<double>(overlap.only_b), 20'000, 4000);
}

TEST(OverlapTest, AnyRegistersGiveAnOrderedAnswerEitherWayRound) {
  Random random(5);
  std::vector<Ranks> sketches;
  for (const std::size_t low : {0, 1, 30, 50, 51, 63}) {
    sketches.push_back({Foreign(random, low, low).ranks});
    sketches.push_back({Foreign(random, low, kMaxRank).ranks});
    sketches.push_back({Foreign(random, low, low).ranks});
    sketches.back()[low] = low < 40 ? kMaxRank : 0;
  }
  sketches.push_back({Crowded(random, 3).ranks});
  sketches.push_back({Crowded(random, 48).ranks});

  for (std::size_t i = 0; i < sketches.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      SCOPED_TRACE(std::to_string(i) + " and " + std::to_string(j));
      const auto [both, bounds, only_a, only_b] = EstimateOverlap(sketches[i], sketches[j]);
      EXPECT_LE(bounds.low, both);
      EXPECT_LE(both, bounds.high);
      EXPECT_LE(bounds.high, kMaxCount);
      EXPECT_LE(std::max(both, only_a), EstimateFromRanks(sketches[i]));
      EXPECT_LE(std::max(both, only_b), EstimateFromRanks(sketches[j]));
      EXPECT_EQ(EstimateOverlap(sketches[j], sketches[i]), (Overlap{both, bounds, only_b, only_a}));
    }
  }
}

struct OverlapCase {
  SetSizes sizes;
  double most_error;  // As a multiple of subtraction's.
};

void PrintTo(const OverlapCase& c, std::ostream* out) {
  *out << c.sizes.both << " shared by " << c.sizes.a << " and " << c.sizes.b;
}

class OverlapAccuracyTest : public testing::TestWithParam<OverlapCase> {};

TEST_P(OverlapAccuracyTest, BoundsHoldAndSubtractionIsNoBetter) {
  const OverlapAccuracy accuracy = MeasureOverlap(DrawnCrowds(6), GetParam().sizes, kQuickTrials);
  EXPECT_GE(accuracy.both.coverage, kQuickCoverage);
  EXPECT_LT(accuracy.both.half_width, 2.5 * accuracy.both.rms_error + 0.5);
  EXPECT_LT(accuracy.both.rms_error, GetParam().most_error * accuracy.subtraction_rms_error);
}

INSTANTIATE_TEST_SUITE_P(Sizes, OverlapAccuracyTest,
                         testing::Values(OverlapCase{{100, 100, 10}, 1},
                                         OverlapCase{{10, 10'000, 9}, 1.1},
                                         OverlapCase{{10'000, 10'000, 0}, 0.6},
                                         OverlapCase{{1000, 100'000, 100}, 0.8},
                                         OverlapCase{{10'000, 1'000'000, 1000}, 0.8},
                                         OverlapCase{{1'000'000, 1'000'000, 990'000}, 1.1}));

TEST(OverlapTest, HashedVisitorsBehaveAsDrawnOnesDo) {
  constexpr SetSizes kSizes{500, 5000, 100};
  const Accuracy hashed = MeasureOverlap(HashedCrowds(), kSizes, kQuickTrials).both;
  const Accuracy drawn = MeasureOverlap(DrawnCrowds(7), kSizes, kQuickTrials).both;
  EXPECT_GE(hashed.coverage, kQuickCoverage);
  EXPECT_NEAR(hashed.rms_error / drawn.rms_error, 1, 0.3);
  EXPECT_NEAR(hashed.half_width / drawn.half_width, 1, 0.05);
}

}  // namespace
}  // namespace footfall::hll
