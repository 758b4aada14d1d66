// UV.VISIT, UV.BREAKDOWN, UV.DIMENSIONS, UV.TOP and filters.
#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class BreakdownTest : public SeriesTest {
 protected:
  void SetUp() override {
    Restart();
    for (const char* visit : {"ann page /a source search", "ann page /a source mail", "ann page /a",
                              "bob page /b source search", "cy page /b source mail", "dee"}) {
      ASSERT_EQ(Run(fmt::format("UV.VISIT uv * {}", visit)), Ok());
    }
  }

  static constexpr std::string_view kPages =
      R"js([["/b",2,2,"ok"],["(none)",1,1,"ok"],["/a",1,3,"ok"]])js";
};

TEST_F(BreakdownTest, AVisitCountsInTheTotalAndInItsRow) {
  EXPECT_EQ(Ask("UV.TREND uv today DAY"), R"([["2026-11-07",4,6,"ok"]])");
  EXPECT_EQ(Ask("UV.BREAKDOWN uv today page"), kPages);
  EXPECT_EQ(Ask("uv.breakdown uv 7d page order views limit 1"), R"([["/a",1,3,"ok"]])");
  EXPECT_EQ(Ask("UV.BREAKDOWN uv all country"), R"js([["(none)",4,6,"ok"]])js");
  EXPECT_EQ(Ask("UV.BREAKDOWN uv yesterday page"), "[]");
  EXPECT_EQ(Ask("UV.DIMENSIONS uv 7d"), R"({"page":2,"source":2})");
  EXPECT_EQ(Ask("DBSIZE"), "2");
}

TEST_F(BreakdownTest, FiltersOnOneDimensionAreAlternativesAndOthersHoldForTheSameVisit) {
  Run("UV.VISIT uv * bob page /a source ads");
  EXPECT_EQ(Ask("UV.COUNT uv today WHERE source search"), "2");
  EXPECT_EQ(Ask("UV.COUNT uv today WHERE source search WHERE source mail"), "3");
  EXPECT_EQ(Ask("UV.COUNT uv today WHERE source search WHERE page /a"), "1");
  EXPECT_EQ(Ask("UV.COUNT uv today LIKE page *"), "3");
  EXPECT_EQ(Ask("UV.COUNT uv today WHERE source (none)"), "2");
  EXPECT_EQ(Ask("UV.COUNT uv today WHERE page /c"), "0");
  EXPECT_EQ(Ask("UV.COUNT uv yesterday WHERE page /a"), "null");
}

TEST_F(BreakdownTest, EveryReadTakesFilters) {
  Run("UV.VISIT uv:b * eve page /a");
  EXPECT_EQ(Ask("UV.COUNT uv uv:b 7d WHERE page /a"), "2");
  EXPECT_EQ(Ask("UV.TREND uv uv:b 2d DAY WHERE page /a"),
            R"([["2026-11-06",null,null,"missing"],["2026-11-07",2,4,"ok"]])");
  EXPECT_EQ(Ask("UV.REPORT uv today WHERE page /a", "views"), "3");
  EXPECT_EQ(Ask("UV.REPORT uv today WHERE page /a", "status"), R"("ok")");
  EXPECT_EQ(Ask("UV.OVERLAP uv today WHERE source search uv today WHERE source mail"),
            R"({"both":1,"low":1,"high":1,"only-a":1,"only-b":1,"exact":0})");
  EXPECT_EQ(Ask("UV.OVERLAP uv today uv today LIKE page /?", "only-a"), "1");
  Run("PFADD plain bob cy");
  EXPECT_EQ(Run("UV.SKETCH uv today WHERE page /b"), Run("GET plain"));
}

TEST_F(BreakdownTest, AFiltersWordsAreNeverTakenForSeriesOrPeriods) {
  Run("UV.VISIT uv * eve year 2026");
  EXPECT_EQ(Ask("UV.COUNT uv today WHERE year 2026"), "1");
  EXPECT_THAT(ErrorOf("UV.COUNT uv todya WHERE year 2026"),
              StartsWith(R"(ERR invalid period "todya")"));
  EXPECT_THAT(ErrorOf("UV.COUNT uv WHERE year 2026"), StartsWith("ERR invalid period"));
  EXPECT_EQ(Ask("COMMAND GETKEYS UV.COUNT a b 7d WHERE year 2026"), R"(["a","b"])");
  EXPECT_EQ(Ask("COMMAND GETKEYS UV.TREND a b 7d DAY WINDOW 7d"), R"(["a","b"])");
  EXPECT_EQ(Ask("COMMAND GETKEYS UV.OVERLAP a 7d WHERE x y b 7d LIKE x y"), R"(["a","b"])");
  EXPECT_EQ(Ask("COMMAND GETKEYS UV.OVERLAP a 7d where 7d"), R"(["a","where"])");
  // Cluster clients route by these, so no filter may lie between them.
  EXPECT_THAT(Ask("COMMAND INFO uv.count"), HasSubstr(",1,1,1,"));
}

TEST_F(BreakdownTest, BadInputGetsItsCauseAndChangesNothing) {
  const std::pair<std::string, std::string> cases[] = {
      {"UV.VISIT uv * eve page", R"(the dimension "page" has no value)"},
      {"UV.VISIT uv * eve page /a page /b", "given twice"},
      {"UV.VISIT uv * eve a 1 b 1 c 1 d 1 e 1 f 1 g 1 h 1 i 1", "9 dimensions; the limit is 8"},
      {"UV.VISIT uv * eve page " + std::string(1025, 'x'), "1025 bytes; the limit is 1024"},
      {"UV.VISIT uv * eve '' x", "invalid dimension"},
      {"UV.VISIT uv eve page /a x", "invalid time"},
      {"UV.BREAKDOWN uv today page LIMIT -1", "invalid LIMIT"},
      {"UV.BREAKDOWN uv today page ORDER name", "invalid ORDER"},
      {"UV.BREAKDOWN uv today page WHERE source", R"(syntax error at "WHERE")"},
      {"UV.COUNT uv today LIMIT 1", R"(syntax error at "LIMIT")"},
      {"UV.COUNT uv 2026-11-01 2026-11-07", "a range is one word"},
      {"UV.COUNT uv today LIKE page " + std::string(300, '*'), "too complex"},
      {fmt::format("UV.COUNT uv today {}", fmt::join(Words(65, "WHERE a b"), " ")), "limit of 64"},
      {"UV.OVERLAP uv today WHERE a b uv", "invalid period"},
      {"UV.TOP uv* never", "invalid period"},
      {"UV.TOP uv* today WHERE a b", "syntax error"},
  };
  for (const auto& [line, cause] : cases) EXPECT_THAT(ErrorOf(line), HasSubstr(cause)) << line;

  for (int i = 0; i < 30; ++i) ASSERT_EQ(Run(fmt::format("UV.VISIT uv * ann d{} x", i)), Ok());
  EXPECT_THAT(ErrorOf("UV.VISIT uv * eve one-more x"), HasSubstr("more than 32 dimensions"));
  EXPECT_EQ(Run("UV.VISIT uv * eve page /a"), Ok());
}

TEST_F(BreakdownTest, VisitorsInNoRowMakeADayPartialEvenIfItsSketchStaysTheSame) {
  Run("PFADD ann ann");
  for (const std::string line :
       {"UV.ADD uv * ann", "PFADD uv:20261107 ann", "PFMERGE uv:20261107 ann"}) {
    Run("UV.DEL uv today");
    Run("UV.VISIT uv * ann page /a");
    Run(line);
    Restart();
    EXPECT_EQ(Ask("UV.BREAKDOWN uv 7d page"), R"([["/a",1,1,"partial"]])") << line;
    EXPECT_THAT(ErrorOf("UV.COUNT uv 7d WHERE page /a"),
                StartsWith("INCOMPLETE Some visitors of 2026-11-07"));
    EXPECT_THAT(ErrorOf("UV.BREAKDOWN uv 7d page WHERE page /c"), StartsWith("INCOMPLETE"));
    EXPECT_EQ(Ask("UV.REPORT uv 7d WHERE page /a", "partial-days"), R"(["2026-11-07"])");
    EXPECT_EQ(Ask("UV.REPORT uv 7d WHERE page /a", "high"), "null");
    EXPECT_THAT(Ask("UV.TREND uv today DAY WHERE page /a"), HasSubstr("partial"));
    EXPECT_EQ(Ask("UV.COUNT uv 7d"), "1");
  }
}

TEST_F(BreakdownTest, PastMaxValuesOnlyThatDimensionsNewValuesBecomeOther) {
  Run("UV.POLICY SET uv* max-values 2");
  Run("UV.VISIT uv * eve page /c source search");
  Run("UV.VISIT uv * eve page /b source search");
  EXPECT_EQ(Ask("UV.BREAKDOWN uv today page WHERE source search"),
            R"js([["/b",2,2,"ok"],["(other)",1,1,"ok"],["/a",1,1,"ok"]])js");
  EXPECT_EQ(Ask("UV.COUNT uv today WHERE page /b"), "3");
  EXPECT_THAT(ErrorOf("UV.COUNT uv today WHERE page /c"), StartsWith("INCOMPLETE"));
  EXPECT_THAT(ErrorOf("UV.COUNT uv today LIKE page /*"), StartsWith("INCOMPLETE"));
  EXPECT_EQ(Ask("UV.COUNT uv today LIKE page /* WHERE source mail"), "2");

  PassDays(1);
  Run("UV.VISIT uv * fay page /c");
  EXPECT_THAT(Ask("UV.BREAKDOWN uv 2d page"), HasSubstr(R"(["/c",1,1,"partial"])"));
}

TEST_F(BreakdownTest, AFloodOfRandomValuesStopsGrowing) {
  Run("UV.POLICY SET uv* max-values 50 max-rows 500");
  std::mt19937_64 random(1);
  const auto flood = [&] {
    std::vector<Words> visits;
    visits.reserve(20'000);
    for (int i = 0; i < 20'000 / kThinning; ++i) {
      visits.push_back(Split(
          fmt::format("UV.VISIT uv * bot a {} b {} c {}", random(), random() % 99, random() % 99)));
    }
    EXPECT_THAT(client_->SendBatch(visits), testing::Each(Ok()));
    TidyRows();
    return std::stoi(Ask("UV.INFO uv", "bytes"));
  };
  const int bytes = flood();
  EXPECT_LT(bytes, 20'000);
  EXPECT_LT(flood(), bytes * 11 / 10);
  EXPECT_EQ(Ask("UV.DIMENSIONS uv today", "a"), "50");
  EXPECT_EQ(Ask("UV.COUNT uv today"), "5");
  EXPECT_THAT(ErrorOf("UV.COUNT uv today WHERE page /a"), HasSubstr("max-rows"));
}

TEST_F(BreakdownTest, RowsRollUpAndExpireWithTheirDay) {
  PassDays(9);
  EXPECT_EQ(Ask("UV.BREAKDOWN uv 2026-W45 page"), kPages);
  EXPECT_EQ(Ask("UV.BREAKDOWN uv 2026-11 page"), kPages);
  EXPECT_THAT(ErrorOf("UV.BREAKDOWN uv 2026-11-07 page"), StartsWith("EXPIRED"));
  EXPECT_THAT(ErrorOf("UV.DIMENSIONS uv 2026-11-07"), StartsWith("EXPIRED"));
  Run("UV.VISIT uv * eve page /a");
  EXPECT_EQ(Ask("UV.BREAKDOWN uv 2026-11-07..today page"), R"([["/a",1,1,"partial"]])");
  PassDays(200);
  EXPECT_EQ(Ask("UV.COUNT uv all WHERE page /a"), "2");
  EXPECT_EQ(std::ranges::count_if(
                ReservedKeys(), [](const auto& name) { return name.find(":rows:") != name.npos; }),
            1);
}

TEST_F(BreakdownTest, RowsGoWithTheirKeyAndMoveWithTheirSeries) {
  ASSERT_EQ(Run("UV.RENAME uv uv:new"), Ok());
  EXPECT_EQ(Ask("UV.BREAKDOWN uv:new today page"), kPages);
  for (const char* line : {"DEL uv:new:20261107", "UV.DEL uv:new today",
                           "RENAME uv:new:20261107 other", "SET uv:new:20261107 text", "FLUSHDB"}) {
    Run(line);
    EXPECT_THAT(ReservedKeys(), testing::Not(testing::Contains(HasSubstr(":rows:")))) << line;
    Run("DEL uv:new:20261107");
    Run("UV.VISIT uv:new * eve page /e");
    EXPECT_EQ(Ask("UV.BREAKDOWN uv:new today page"), R"([["/e",1,1,"ok"]])") << line;
  }
}

TEST_F(BreakdownTest, RowsCountAgainstMaxmemoryAndAreEvictedWithTheirDay) {
  const std::size_t before = server_->services().keyspace.allocated_bytes();
  for (int i = 0; i < 200; ++i) Run(fmt::format("UV.VISIT short 2026-11-06 ann page {:0>1000}", i));
  EXPECT_GT(server_->services().keyspace.allocated_bytes(), before + 200'000);
  Run(fmt::format("CONFIG SET maxmemory {}", before + 100'000));
  EXPECT_THAT(ErrorOf("UV.VISIT uv * eve page /a"), StartsWith("OOM"));
  Run("CONFIG SET maxmemory-policy volatile-ttl");
  EXPECT_EQ(Run("UV.VISIT uv * eve page /a"), Ok());
  EXPECT_LT(server_->services().keyspace.allocated_bytes(), before + 100'000);
  EXPECT_THAT(ErrorOf("UV.BREAKDOWN short yesterday page"), StartsWith("EXPIRED"));
}

TEST_F(BreakdownTest, NoVisitorIdReachesTheDisk) {
  Run("UV.POLICY SET uv* keep-hours 1");
  Run("UV.VISIT uv * secret-visitor page /public");
  const std::string log = disk_->Content(kFirstIncrement);
  EXPECT_THAT(log, HasSubstr("/public"));
  EXPECT_THAT(log, testing::Not(HasSubstr("secret-visitor")));
}

TEST_F(BreakdownTest, TransactionsAndScriptsSeeTheirOwnVisits) {
  for (const char* line : {"MULTI", "UV.VISIT uv:t * ann page /a", "UV.BREAKDOWN uv:t today page",
                           "UV.TOP uv:* today"})
    Run(line);
  EXPECT_EQ(Ask("EXEC"), R"(["OK",[["/a",1,1,"ok"]],[["uv:t",1,1,"ok"]]])");
  EXPECT_EQ(
      Ask(R"js(EVAL "redis.call('UV.VISIT', KEYS[1], '*', 'bob', 'page', '/a') return redis.call('UV.COUNT', KEYS[1], 'today', 'WHERE', 'page', '/a')" 1 uv:t)js"),
      "2");
}

TEST_F(BreakdownTest, AclTreatsRowsAsTheirDaysKey) {
  Run("UV.VISIT uv:open * ann page /a");
  Run("ACL SETUSER app on nopass +@all ~?v:open:*");
  Run("AUTH app any");
  for (const char* line : {"UV.VISIT uv * eve", "UV.BREAKDOWN uv today page",
                           "UV.DIMENSIONS uv today", "UV.COUNT uv:open uv today WHERE page /a",
                           "UV.OVERLAP uv:open today WHERE page /a uv today"}) {
    EXPECT_THAT(ErrorOf(line), StartsWith("NOPERM")) << line;
  }
  EXPECT_EQ(Ask("UV.TOP * today"), R"([["uv:open",1,1,"ok"]])");
}

TEST_F(BreakdownTest, TopRanksAnApplicationsOwnKeysAsPfcountWould) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 1500; ++i) {
    Words command = {"PFADD", fmt::format("page:{}:2026110{}", random() % (1 + random() % 200),
                                          1 + random() % 7)};
    for (auto left = i % 300 == 0 ? 3000 : 1 + random() % 9; left > 0; --left)
      command.push_back(std::to_string(random() % 5000));
    client_->RunWords(command);
  }
  std::vector<Reply> exact;
  for (int page = 0; page < 200; ++page) {
    const Reply count =
        Run(fmt::format("PFCOUNT page:{0}:20261103 page:{0}:20261104 page:{0}:20261105", page));
    if (count != Integer(0))
      exact.push_back(Array({Bulk(fmt::format("page:{}", page)), count, Null(), Bulk("ok")}));
  }
  std::ranges::sort(exact, {}, [](const Reply& line) {
    return std::pair(-line.elements[1].integer(), line.elements[0].text);
  });
  EXPECT_EQ(Run("UV.TOP page:* 3d@2026-11-05 LIMIT 0"), Array(exact));
  for (const int limit : {1, 7, 50}) {
    EXPECT_EQ(Run(fmt::format("UV.TOP page:* 3d@2026-11-05 LIMIT {}", limit)),
              Array({exact.begin(), exact.begin() + limit}));
  }
  EXPECT_EQ(Run("UV.TOP page:* 7d").elements.size(), 20);
}

TEST_F(BreakdownTest, ARollUpIsCutDownToTheLimitsSoonAfterItTakesADay) {
  Run("UV.POLICY SET uv* max-values 3");
  PassDays(1);
  for (const char* page : {"/c", "/d", "/e"}) Run(fmt::format("UV.VISIT uv * eve page {}", page));
  PassDays(9);
  TidyRows();
  Run("INCR flushes-the-aof");
  Restart();
  EXPECT_EQ(Ask("UV.DIMENSIONS uv 2026-11", "page"), "3");
  EXPECT_THAT(Ask("UV.BREAKDOWN uv 2026-11 page"), HasSubstr(R"js(["(other)",1,2,"ok"])js"));
  EXPECT_THAT(ErrorOf("UV.COUNT uv 2026-11 WHERE page /e"), StartsWith("INCOMPLETE"));
}

TEST_F(BreakdownTest, TopIsPartialIfASeriesThatItLeavesOutHasLostDays) {
  Run("UV.ADD app:big 2026-11-05 ann bob cy");
  Run("UV.ADD app:small * ann bob");
  Run("EXPIRE app:big:20261105 1");
  clock_.Advance(1min);
  server_->ExpireKeys();
  EXPECT_EQ(Ask("UV.TOP app:* 7d"), R"([["app:small",2,null,"ok"],["app:big",0,null,"partial"]])");
  EXPECT_EQ(Ask("UV.TOP app:* 7d LIMIT 1"), R"([["app:small",2,null,"partial"]])");
  EXPECT_EQ(Ask("UV.TOP app:* today LIMIT 1"), R"([["app:small",2,null,"ok"]])");

  Run("ACL SETUSER app on nopass +@all ~app:small:*");
  Run("AUTH app any");
  EXPECT_EQ(Ask("UV.TOP * 7d"), R"([["app:small",2,null,"ok"]])");
  EXPECT_EQ(Ask("UV.TOP uv* 5m"), "[]");
}

TEST_F(BreakdownTest, TopReadsSeriesWhoseApplicationKeepsItsOwnMonths) {
  for (const char* series : {"a-long-name:first", "a-long-name:second", "a-long-name:third"}) {
    Run(fmt::format("PFADD {}:20261106 ann", series));
    Run(fmt::format("PFADD {}:month:202611 ann", series));
  }
  EXPECT_EQ(Run("UV.TOP a-long-name:* 3d").elements.size(), 3);
}

TEST_F(BreakdownTest, TopOrdersByViewsAndMarksSeriesWithExpiredDays) {
  Run("UV.ADD short:a * ann ann ann");
  Run("UV.ADD short:b * ann bob");
  EXPECT_EQ(Ask("UV.TOP short:* today ORDER VIEWS"),
            R"([["short:a",1,3,"ok"],["short:b",2,2,"ok"]])");
  PassDays(3);
  Run("UV.ADD short:a * cy");
  EXPECT_THAT(Ask("UV.TOP short:* 7d"), StartsWith(R"([["short:a",1,)"));
  EXPECT_THAT(Ask("UV.TOP short:* 7d"), HasSubstr("partial"));
}

}  // namespace
}  // namespace footfall::test
