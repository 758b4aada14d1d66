#include "hll/overlap.h"

#include <algorithm>
#include <initializer_list>
#include <ostream>
#include <string_view>

#include <gtest/gtest.h>

#include "hll/estimator.h"
#include "unit/hll/model.h"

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

}  // namespace
}  // namespace footfall::hll
