#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "unit/sketch/fine/trials.h"

namespace footfall::fine {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr int kTrials = 30;
#else
constexpr int kTrials = 600;
#endif

class FineAccuracyTest : public testing::TestWithParam<Venn> {};

TEST_P(FineAccuracyTest, TheBoundsHoldAsOftenAsTheySay) {
  const std::map<std::string, Score> scores = RunTrials(GetParam(), kTrials, /*seed=*/1);
  const double slack = 3 * std::sqrt(0.95 * 0.05 / kTrials);
  for (const auto& [question, score] : scores) {
    EXPECT_NEAR(score.coverage(), 0.95, slack) << question;
    EXPECT_EQ(score.share_called_exact(), 0) << question;
  }
  EXPECT_LT(scores.at("count").relative_error(), 0.0045);
}

INSTANTIATE_TEST_SUITE_P(Sets, FineAccuracyTest,
                         testing::Values(Venn{17'000, 17'000, 2000, 17'000, 2000, 2000, 1000},
                                         Venn{200'000, 400, 400, 100, 100, 100, 100}));

TEST(FineTieTest, SetsThatShareNobodyAreNotGivenTheTiesOfTheirRegisters) {
  const Score cohort = RunTrials({.a = 100'000, .b = 100'000}, 30, /*seed=*/2).at("cohort");
  EXPECT_GT(cohort.coverage(), 0.85);
}

TEST(FineTieTest, EveryInstructionSetGivesTheSameAnswers) {
  const auto answers = [] {
    std::mt19937_64 random(3);
    const std::array<Set, 3> sets = RandomSets({20'000, 20'000, 900, 70, 50, 30, 10}, random);
    return std::array{CountIntersection(sets), CountIntersection({{sets[0]}}, sets[1]),
                      FollowCohorts({{sets[2], sets[2]}}, {})[0].returning[0]};
  };
  const auto best = answers();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(answers(), best) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace footfall::fine
