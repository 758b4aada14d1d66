#include <set>

#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(SeriesTest, DeletingAPeriodTakesItsDaysAndTheRollUpsInside) {
  Run("UV.POLICY SET uv* all-time no");
  for (const char* day : {"2026-10-13", "2026-10-28", "2026-11-05", "2026-11-07"})
    Run(fmt::format("UV.ADD uv {} ann", day));
  EXPECT_THAT(ErrorOf("UV.DEL uv 2026-W42"), HasSubstr(R"(gone into "uv:month:202610")"));
  EXPECT_THAT(ErrorOf("UV.DEL uv 2026-10"), HasSubstr(R"(gone into "uv:week:2026W44")"));
  EXPECT_EQ(Ask("UV.DEL uv 2026-10-14"), "0");
  EXPECT_EQ(Ask("UV.DEL uv 2026-10..2026-11-05"), "3");
  Restart();
  EXPECT_EQ(Ask("DBSIZE"), "2");
  EXPECT_EQ(Ask("UV.COUNT uv 90d"), "1");
  EXPECT_THAT(ReservedKeys(), ElementsAre("0 __footfall:policies"));
}

TEST_F(SeriesTest, DeletingAllLeavesNothingOfASeries) {
  for (const char* line : {"UV.ADD uv 2020-01-01 ann", "UV.ADD uv * ann", "PFADD uv:2026-11-08 bob",
                           "UV.ADD uv:other * cy"})
    Run(line);
  EXPECT_THAT(ErrorOf("UV.DEL uv 2020"), HasSubstr(R"(gone into "uv:all")"));
  EXPECT_EQ(Ask("UV.DEL uv all"), "3");
  EXPECT_EQ(Ask("DBSIZE"), "2");
  EXPECT_EQ(Ask("UV.REPORT uv uv:other all", "unknown-series"), R"(["uv"])");
}

TEST_F(SeriesTest, EditingLeavesAKeyOfAnotherKindAlone) {
  Run("UV.ADD uv:a * ann");
  Run("PFADD pv:a:20261106 bob");
  EXPECT_THAT(ErrorOf("UV.RENAME uv:a uv:b"), HasSubstr("pv:a:20261106"));
  Run("UV.ADD uv * ann");
  Run("SET uv:20261106 text");
  EXPECT_THAT(ErrorOf("UV.DEL uv all"), HasSubstr("WRONGTYPE"));
}

TEST_F(SeriesTest, ARenamedSeriesKeepsItsKeysDeadlinesAndLosses) {
  for (const char* day : {"2026-10-13", "2026-11-07"})
    Run(fmt::format("UV.ADD uv:page:42 {} ann bob", day));
  const std::string trend = Ask("UV.TREND uv:page:42 2026-10..today WEEK");
  const std::string error = ErrorOf("UV.COUNT uv:page:42 2026-10-13");
  EXPECT_EQ(Run("UV.RENAME uv:page:42 uv:{42}"), Ok());
  Restart();
  EXPECT_EQ(Ask("UV.TREND uv:{42} 2026-10..today WEEK"), trend);
  EXPECT_EQ(ErrorOf("UV.COUNT uv:{42} 2026-10-13"), error);
  EXPECT_EQ(DeadlineOf("pv:{42}:20261107"), "2026-11-15 00:00");
  EXPECT_EQ(Ask("KEYS *page*"), "[]");
  EXPECT_EQ(Ask("UV.COUNT uv:page:42 2026-10-13"), "null");
}

TEST_F(SeriesTest, ARenameNeedsDataAndAFreeName) {
  for (const char* line : {"UV.ADD uv:a * ann", "UV.ADD uv:b * bob", "INCR pv:c:20261107"})
    Run(line);
  for (const char* name : {"uv:a", "uv:b", "uv:c"})
    EXPECT_THAT(ErrorOf(fmt::format("UV.RENAME uv:a {}", name)), HasSubstr("already has data"));
  EXPECT_EQ(ErrorOf("UV.RENAME uv:none uv:d"), R"(ERR no such series "uv:none")");
}

TEST_F(SeriesTest, TwoSeriesNeverShareTheirViews) {
  Run("UV.POLICY SET shop* count-views yes");
  Run("UV.ADD shop * ann");
  EXPECT_THAT(ErrorOf("UV.ADD shop:uv * bob"), HasSubstr(R"(same keys as "shop")"));
  EXPECT_EQ(Run("UV.RENAME shop shop:uv"), Ok());
  EXPECT_EQ(Ask("UV.REPORT shop:uv today", "views"), "1");
  EXPECT_THAT(ErrorOf("UV.ADD shop * bob"), HasSubstr(R"(same keys as "shop:uv")"));

  Run("PFADD shop:20261107 bob");
  EXPECT_EQ(Ask("UV.REPORT shop today", "views"), "null");
  Run("UV.DEL shop all");
  EXPECT_EQ(Ask("UV.REPORT shop:uv today", "views"), "1");
}

TEST_F(SeriesTest, EditingNeedsEveryKeyThatItChanges) {
  Run("UV.ADD uv:a * ann");
  Run("ACL SETUSER default resetkeys ~uv:* ~pv:b:*");
  for (const char* line :
       {"UV.DEL uv:a today", "UV.DEL other all", "UV.RENAME uv:a uv:b", "UV.RENAME other uv:b"}) {
    EXPECT_THAT(ErrorOf(line), HasSubstr("NOPERM")) << line;
  }
  Run("ACL SETUSER default resetkeys ~other:*");
  EXPECT_EQ(Ask("UV.INFO uv:a", "first-day") + Ask("UV.INFO uv:a", "bytes"), "nullnull");
}

TEST_F(SeriesTest, TheDirectoryListsEachSeriesOnce) {
  for (int page = 0; page < 200; ++page) {
    for (const char* day : {"2026-10-01", "2026-11-06", "2026-11-07"})
      Run(fmt::format("UV.ADD uv:{} {} ann", page, day));
  }
  const auto list = [&](std::string_view options) {
    std::multiset<std::string> names;
    std::string cursor = "0";
    do {
      const Reply step = Run(fmt::format("UV.SERIES {} {}", cursor, options));
      cursor = step.elements.at(0).text;
      for (const std::string& name : step.elements.at(1).strings()) names.insert(name);
    } while (cursor != "0");
    return names;
  };
  EXPECT_EQ(list("COUNT 2").size(), 200);
  EXPECT_THAT(list("MATCH uv:19[01]"), ElementsAre("uv:190", "uv:191"));
  EXPECT_EQ(ErrorOf("UV.SERIES 0 TYPE string"), "ERR syntax error");
}

TEST_F(SeriesTest, ADirectoryThatIsBuiltInStepsMissesNoChange) {
  keyspace::Partition& partition =
      server_->services().keyspace.partition(keyspace::PlaceOfSeries("{a}").shard, 0);
  const auto run_on_each = [&](int first, int step, std::string_view command) {
    for (int page = first; page < 1500; page += step)
      Run(fmt::format(fmt::runtime(command), fmt::format("{{a}}:{}:20261107", page)));
  };
  run_on_each(0, 2, "PFADD {} ann");
  partition.BuildSomeOfDirectory();
  ASSERT_FALSE(partition.has_directory());
  run_on_each(1, 2, "PFADD {} ann");
  run_on_each(0, 3, "SET {} 7");
  for (int page = 0; page < 1500; ++page) {
    const keyspace::Prefix* prefix = partition.directory().Find(fmt::format("{{a}}:{}", page));
    ASSERT_TRUE(prefix != nullptr && prefix->has_sketch() == (page % 3 != 0)) << page;
  }
}

TEST_F(SeriesTest, InfoGivesTheExtentOfTheData) {
  Run("UV.ADD uv * ann");
  const int one_day = std::stoi(Ask("UV.INFO uv", "bytes"));
  Run("UV.ADD uv 2026-10-13 ann");
  EXPECT_EQ(Ask("UV.INFO uv", "first-day") + Ask("UV.INFO uv", "last-day"),
            R"("2026-10-13""2026-11-07")");
  EXPECT_GT(one_day, 100);
  EXPECT_GT(std::stoi(Ask("UV.INFO uv", "bytes")), 4 * one_day);
}

TEST_F(SeriesTest, DaysThatAnApplicationsOwnRollUpMayHoldCannotBeDeleted) {
  Run("PFADD app:20261031 ann");
  Run("PFADD app:20261105 robot");
  Run("PFADD app:20261106 bob");
  Run("PFMERGE app:month:202611 app:20261105 app:20261106");
  EXPECT_THAT(ErrorOf("UV.DEL app 2026-11-05"), HasSubstr("app:month:202611"));
  Run("DEL app:20261105");
  EXPECT_THAT(ErrorOf("UV.DEL app 2026-11-05"), HasSubstr("app:month:202611"));

  EXPECT_EQ(Ask("UV.DEL app 2026-10-31"), "1");
  EXPECT_EQ(Ask("UV.DEL app 2026-11-20"), "0");
  Run("UV.DEL app 2026-11");
  EXPECT_EQ(Ask("DBSIZE"), "0");
}

}  // namespace
}  // namespace footfall::test
