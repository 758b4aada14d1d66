#include "sketch/hll/bounds.h"

#include <cstdint>

#include <gtest/gtest.h>

#include "unit/sketch/hll/simulation.h"

namespace footfall::hll {
namespace {

TEST(BoundsTest, AFewVisitorsAreCountedExactly) {
  for (const std::uint64_t count : {0, 1, 2, 40})
    EXPECT_EQ(BoundsOf(count), (Bounds{count, count}));
}

TEST(BoundsTest, ASmallCountCanOnlyBeTooLow) { EXPECT_EQ(BoundsOf(100), (Bounds{100, 101})); }

TEST(BoundsTest, ALargeCountHasTheWellKnownError) {
  const Bounds bounds = BoundsOf(1'000'000'000);
  EXPECT_NEAR(static_cast<double>(bounds.low), 1e9 * (1 - 1.96 * 0.0081), 1e5);
  EXPECT_NEAR(static_cast<double>(bounds.high), 1e9 * (1 + 1.96 * 0.0081), 1e5);
}

TEST(BoundsTest, SurroundEveryCount) {
  for (std::uint64_t count = 0; count < kMaxCount; count += 1 + count / 100) {
    const Bounds bounds = BoundsOf(count);
    ASSERT_LE(bounds.low, count);
    ASSERT_LE(count, bounds.high);
    ASSERT_LE(bounds.high, kMaxCount);
    ASSERT_LE(bounds.high - bounds.low, count / 30);
  }
  EXPECT_EQ(BoundsOf(kMaxCount).high, kMaxCount);
  EXPECT_EQ(BoundsOf(UINT64_MAX), BoundsOf(kMaxCount));
}

TEST(BoundsTest, FollowTheRealErrorAtEachSize) {
  const Crowds crowds = DrawnCrowds(1);
  for (const std::uint64_t visitors : {127, 1000, 20'000, 1'000'000}) {
    const Accuracy accuracy = MeasureCount(crowds, visitors, kQuickTrials);
    EXPECT_GE(accuracy.coverage, kQuickCoverage) << visitors;
    EXPECT_LT(accuracy.half_width, 2.5 * accuracy.rms_error) << visitors;
  }
}

}  // namespace
}  // namespace footfall::hll
