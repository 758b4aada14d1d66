#include "sketch/hll/estimator.h"

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/kernels.h"
#include "sketch/hll/sketch.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

std::optional<std::uint64_t> ByTally(const Model& model) {
  return EstimateFromTally(SurveyRanks({model.ranks}).tally);
}

TEST(EstimatorTest, BothWaysGiveTheModelsCountAtEverySize) {
  Random random(1);
  int undecided = 0;
  for (int doublings = -14; doublings <= 52; ++doublings) {
    const Model model = Crowded(random, doublings);
    const std::uint64_t count = model.Estimate();
    EXPECT_EQ(EstimateFromRanks({model.ranks}), count) << doublings;
    EXPECT_EQ(ByTally(model).value_or(count), count) << doublings;
    EXPECT_EQ(model.ToSketch().Count(), count) << doublings;
    undecided += ByTally(model) ? 0 : 1;
  }
  EXPECT_GT(undecided, 0);
}

TEST(EstimatorTest, AFreakRankDoesNotForceAScan) {
  Random random(2);
  for (const int rank : {40, 51, 52, 63}) {
    Model model = Crowded(random, 8);
    model.ranks[9] = static_cast<std::uint8_t>(rank);
    EXPECT_EQ(ByTally(model), model.Estimate());
  }
}

TEST(EstimatorTest, SaturatesWhereRedisTurnsNegative) {
  Random random(3);
  for (const std::size_t rank : {50, 51, 52, 63}) {
    Sketch sketch = Foreign(random, rank, rank).ToSketch();
    EXPECT_EQ(CountUnion(std::vector<const Sketch*>{&sketch}), INT64_MAX);
    EXPECT_EQ(sketch.Count(), INT64_MAX);
  }
}

TEST(EstimatorTest, ErrorIsWithinTheStandardErrorAndUnbiased) {
  constexpr int kSketches = 100;
  constexpr double kStandardError = 0.0081;
  std::vector<Sketch> sketches(kSketches);
  std::uint64_t next_element = 0;
  int added = 0;
  for (const int visitors : {100, 1000, 10'000, 100'000}) {
    double sum = 0;
    double squares = 0;
    for (Sketch& sketch : sketches) {
      for (int i = added; i < visitors; ++i) {
        sketch.Raise(Hash(std::to_string(next_element++)), kDefaultLimit);
      }
      const double error = static_cast<double>(sketch.Count()) / visitors - 1;
      sum += error;
      squares += error * error;
    }
    added = visitors;
    const double bias = sum / kSketches;
    const double rms = std::sqrt(squares / kSketches);
    std::printf("%7d visitors: mean error %+.2f%%, RMS %.2f%%\n", visitors, 100 * bias, 100 * rms);

    // Three standard deviations of each statistic. Rounding to a whole count adds a bias of
    // its own, which shows in the smallest sketches.
    EXPECT_LT(std::abs(bias), 3 * kStandardError / std::sqrt(kSketches) + 0.5 / visitors);
    EXPECT_LT(rms, kStandardError * (1 + 3 / std::sqrt(2 * kSketches)));
  }
}

}  // namespace
}  // namespace footfall::hll
