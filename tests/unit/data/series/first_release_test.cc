// Series that release 0.1 wrote, on 2026-12-29 and under the fixture's policies, with what it
// answered.
#include <sstream>

#include "support/paths.h"
#include "support/temp_directory.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

// Each parameter says whether the AOF is loaded, or the snapshot.
class FirstReleaseTest : public SeriesTest, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder_)) {
      if (file.is_regular_file())
        disk_->Put("d" / file.path().lexically_relative(folder_), ReadFile(file.path()));
    }
    if (!GetParam()) LeaveOnlyTheSnapshot();
    SetTime("2026-12-29 22:00");
  }

  // Each line is a series, a period, and 0.1's count and views, or EXPIRED.
  void ExpectTheAnswersOfThatRelease() {
    std::istringstream answers(ReadFile(folder_ / "answers.txt"));
    int checked = 0;
    for (std::string line; std::getline(answers, line); ++checked) {
      const Words words = Split(line);
      const std::string query = words.at(0) + " " + words.at(1);
      if (words.at(2) == "EXPIRED") {
        EXPECT_THAT(ErrorOf("UV.COUNT " + query), testing::StartsWith("EXPIRED")) << line;
        continue;
      }
      EXPECT_EQ(Ask("UV.COUNT " + query), words.at(2)) << line;
      // It gave up on some views that the ledger can tell.
      if (words.at(3) != "null") {
        EXPECT_EQ(Ask("UV.REPORT " + query, "views"), words.at(3)) << line;
      }
    }
    EXPECT_EQ(checked, 87);
  }

  const std::filesystem::path folder_ = SourcePath("tests/fixtures/0.1-series");
};

TEST_P(FirstReleaseTest, ItsSeriesGiveTheSameAnswersWithOrWithoutTheirPolicies) {
  Restart();
  ExpectTheAnswersOfThatRelease();
  Run("UV.POLICY SET uv* keep-days 400");
  Run("SAVE");
  settings_.series.clear();
  Restart();
  ExpectTheAnswersOfThatRelease();
}

TEST_P(FirstReleaseTest, AFirstStartWithoutItsPoliciesLosesNothing) {
  const auto policies = std::exchange(settings_.series, {});
  Restart();
  Run("SAVE");
  if (GetParam()) Rewrite();
  settings_.series = policies;
  Restart();
  ExpectTheAnswersOfThatRelease();
}

TEST_P(FirstReleaseTest, ItsRollUpsGoOnTakingDays) {
  Restart();
  const std::string month = Ask("UV.TREND uv:busy 2026-12 MONTH");
  EXPECT_EQ(month, R"([["2026-12",41,61,"ok"]])");
  PassDays(1);
  Run("UV.ADD uv:new * ann");
  Run("SAVE");
  Restart();
  EXPECT_EQ(Ask("UV.COUNT uv:new 2026"), "1");
  PassDays(30);
  EXPECT_EQ(Ask("UV.REPORT uv:busy 2026-12", "views"), "61");
  EXPECT_EQ(Ask("UV.COUNT uv:busy all") + " " + Ask("UV.REPORT uv:busy all", "views"), "60 257");
}

INSTANTIATE_TEST_SUITE_P(AofOrSnapshot, FirstReleaseTest, testing::Bool());

}  // namespace
}  // namespace footfall::test
