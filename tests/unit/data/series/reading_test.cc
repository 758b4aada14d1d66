#include <random>
#include <set>

#include "data/calendar/day.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST_F(SeriesTest, ACountReadsBothSpellingsAndTheRollUpsWhollyInside) {
  for (const char* line :
       {"PFADD app:20261102 ann", "PFADD app:2026-11-02 bob", "PFADD app:week:2026W45 cy",
        "PFADD app:month:202611 dee", "PFADD app:all eve"}) {
    Run(line);
  }
  EXPECT_EQ(Ask("UV.COUNT app 2026-11-02..2026-11-07"), "2");
  EXPECT_EQ(Ask("UV.COUNT app this-week"), "3");
  EXPECT_EQ(Ask("UV.COUNT app 2026-11-02..2026-11-29"), "3");
  EXPECT_EQ(Ask("UV.COUNT app app 2026-11"), "4");
  EXPECT_EQ(Ask("UV.COUNT app all"), "5");
}

TEST_F(SeriesTest, NoKeyIsNilAndAnEmptySketchIsZero) {
  Run("PFADD app:20261106");
  EXPECT_EQ(Ask("UV.COUNT app yesterday"), "0");
  for (const char* line :
       {"UV.COUNT app today", "UV.SKETCH app today", "UV.OVERLAP app today app yesterday"}) {
    EXPECT_EQ(Run(line), Null()) << line;
  }
  EXPECT_EQ(Ask("UV.REPORT app today"),
            R"({"visitors":null,"low":null,"high":null,"views":null,"first-day":"2026-11-07",)"
            R"("last-day":"2026-11-07","time-zone":"UTC","missing-days":["2026-11-07"],)"
            R"("expired-days":[],"unknown-series":[],"exact":0})");
}

TEST_F(SeriesTest, ASketchHasPfmergesBytes) {
  Run("UV.ADD uv:a 20261106 ann bob");
  Run("UV.ADD uv:b 20261107 bob cy");
  Run("PFMERGE sparse uv:a:20261106 uv:b:20261107");
  EXPECT_EQ(Run("UV.SKETCH uv:a uv:b 7d"), Run("GET sparse"));
  Run("PFDEBUG TODENSE uv:a:20261106");
  Run("PFMERGE dense uv:a:20261106 uv:b:20261107");
  EXPECT_EQ(Run("UV.SKETCH uv:a uv:b 7d"), Run("GET dense"));
}

TEST_F(SeriesTest, ExpiredDaysAreNamedEvenIfAStrayKeyExists) {
  for (const int day : {18, 23, 24, 25, 26}) Run(fmt::format("UV.ADD uv 2026-10-{} ann", day));
  Run("PFADD uv:20261024 ann");
  Run("UV.ADD uv * bob");
  for (const char* line : {"UV.COUNT uv 16d", "UV.SKETCH uv 16d", "UV.OVERLAP uv 1d uv 16d"}) {
    EXPECT_EQ(ErrorOf(line),
              "EXPIRED These days are no longer kept: 2026-10-23..2026-10-25. UV.REPORT counts the "
              "rest");
  }
  EXPECT_THAT(ErrorOf("UV.COUNT uv 2026-10-18..2026-10-26"),
              HasSubstr(": 2026-10-18, 2026-10-26."));
  EXPECT_EQ(Ask("UV.REPORT uv 16d", "visitors"), "2");
  EXPECT_EQ(Ask("UV.REPORT uv 16d", "expired-days"), R"(["2026-10-23","2026-10-24","2026-10-25"])");
  EXPECT_EQ(Ask("UV.COUNT uv 13d"), "2");
  EXPECT_EQ(Ask("UV.COUNT uv 2026-08..today"), "2");
}

TEST_F(SeriesTest, ADayIsMissingIfItHasComeAndNoSeriesHadAVisitor) {
  Run("UV.ADD short:a 20261105 ann");
  Run("UV.ADD short:b 20261107 ann");
  EXPECT_EQ(Ask("UV.REPORT short:a 2026-11-04..this-week", "missing-days"),
            R"(["2026-11-04","2026-11-06","2026-11-07"])");
  EXPECT_EQ(Ask("UV.REPORT short:a short:b 2026-11-05..this-week", "missing-days"),
            R"(["2026-11-06"])");
  EXPECT_EQ(Ask("UV.REPORT short:a short:b short:a this-week", "views"), "2");
}

TEST_F(SeriesTest, AllTimeIsItsKeyAndTheDaysStillThere) {
  for (const char* line :
       {"UV.ADD uv 2020-01-01 ann", "UV.ADD uv * ann bob", "UV.ADD uv 2026-11-08 cy"})
    Run(line);
  EXPECT_EQ(Ask("UV.REPORT uv all", "views"), "4");
  Run("PFADD uv:20010101 dee");
  EXPECT_EQ(Ask("UV.COUNT uv ALL"), "4");
  EXPECT_EQ(Ask("UV.REPORT uv all", "first-day"), "null");
  EXPECT_EQ(Ask("UV.REPORT uv all", "last-day"), R"("2026-11-07")");
  EXPECT_EQ(Run("UV.REPORT uv all").elements.at(15).elements.size(), 3660);
  EXPECT_THAT(ErrorOf("UV.TREND uv all MONTH"), HasSubstr("at most 3660 days"));
}

TEST_F(SeriesTest, AllMayStartARange) {
  for (const char* line : {"UV.ADD uv 2026-09-09 ann", "UV.ADD uv 2026-10-10 bob",
                           "UV.ADD uv 2026-11-06 cy", "UV.ADD uv * dee"})
    Run(line);
  Run("DEL uv:month:202609 pv:month:202609");
  EXPECT_EQ(Ask("UV.COUNT uv all..yesterday"), "3");
  EXPECT_EQ(Ask("UV.REPORT uv all..yesterday", "first-day"), R"("2026-09-09")");
  EXPECT_THAT(ErrorOf("UV.COUNT uv all..2026-09"), HasSubstr(": 2026-09-09."));
  EXPECT_EQ(
      Ask("UV.TREND uv all MONTH"),
      R"([["2026-09",null,null,"expired"],["2026-10",1,1,"partial"],["2026-11",2,2,"partial"]])");
  EXPECT_THAT(ErrorOf("UV.COUNT uv all..soon"), HasSubstr("invalid period"));

  // Nothing says which days an application's own all-time key holds.
  Run("PFADD app:all ann");
  Run("PFADD app:20261106 bob");
  EXPECT_EQ(Ask("UV.COUNT app all"), "2");
  EXPECT_THAT(ErrorOf("UV.COUNT app all..yesterday"), HasSubstr(": all..2026-11-05."));
}

TEST_F(SeriesTest, ACachedUnionFollowsEveryChangeToItsDays) {
  Words days = {"PFCOUNT"};
  for (int day = 1; day <= 7; ++day) {
    Run(fmt::format("PFADD {} {}", days.emplace_back(fmt::format("app:2026110{}", day)), day));
  }
  days.emplace_back("app:2026-11-03");
  Run("PFADD other x y z");
  for (const char* line :
       {"PING", "PFADD app:20261107 a", "PFADD app:20261102 b", "PFADD app:20261102 c",
        "PFADD app:2026-11-03 d", "DEL app:20261104", "COPY other app:20261105 REPLACE",
        "RENAME app:20261101 app:20261104", "SWAPDB 0 1", "SWAPDB 0 1", "UV.DEL app 2026-11-02"}) {
    Run(line);
    const Reply count = client_->RunWords(days);
    EXPECT_EQ(Run("UV.COUNT app 7d"), count == Integer(0) ? Null() : count) << line;
  }
  Run("ACL SETUSER default resetkeys ~app:2026110?");
  EXPECT_THAT(ErrorOf("UV.COUNT app 7d"), StartsWith("NOPERM"));
}

TEST_F(SeriesTest, PeriodsThatShareCachedBlocksFollowEveryChange) {
  std::mt19937 random(1);
  const auto day_ago = [](std::uint64_t days) {
    return Label(calendar::Day(2026, 11, 7) - static_cast<std::int64_t>(days));
  };
  for (int round = 0; round < 1200 / kThinning; ++round) {
    // The gaps leave some blocks empty.
    const std::uint64_t changed = random() % 70 + (random() % 2 == 0 ? 0 : 130);
    if (round < 250 || round % 20 == 0)
      Run(fmt::format("PFADD app:{} {}", day_ago(changed), round));
    if (round % 50 == 0) Run("DEL app:" + day_ago(changed));

    const std::uint64_t last = random() % 100;
    const std::uint64_t length = 1 + random() % 120;
    Words days = {"PFCOUNT"};
    for (std::uint64_t ago = last; ago < last + length; ++ago)
      days.push_back("app:" + day_ago(ago));
    const Reply count = client_->RunWords(days);
    ASSERT_EQ(Run(fmt::format("UV.COUNT app {}d@{}", length, day_ago(last))),
              count == Integer(0) ? Null() : count);
  }
}

TEST_F(SeriesTest, ALargeReadGivesTheSameOneSeriesAtATime) {
  for (int page = 0; page < 6; ++page) {
    for (int day = 1; day <= 7; ++day)
      Run(fmt::format("UV.ADD uv:{} 2026-11-0{} {} {}", page, day, page * 10 + day, day));
  }
  Run("PFDEBUG TODENSE uv:3:20261103");
  for (const char* line :
       {"UV.COUNT {} 3000d", "UV.SKETCH {} all", "UV.REPORT {} 1000d", "UV.TREND {} 90d WEEK"}) {
    const std::string command = fmt::format(fmt::runtime(line), "uv:0 uv:1 uv:2 uv:3 uv:4 uv:5");
    Run("MULTI");
    Run(command);
    const Reply under_all_locks = Run("EXEC").elements.at(0);
    EXPECT_NE(under_all_locks.type, '-');
    EXPECT_EQ(Run(command), under_all_locks) << line;
  }
}

TEST_F(SeriesTest, ViewsCountOnceOrNotAtAll) {
  SetTime("2026-11-20 10:00");
  for (const char* day : {"2026-10-25", "2026-10-31", "2026-11-01", "2026-11-02", "2026-11-20"}) {
    Run(fmt::format("UV.ADD uv {} ann", day));
  }
  EXPECT_EQ(Ask("UV.REPORT uv 2026-10..2026-11", "views"), "5");
  EXPECT_EQ(Ask("UV.REPORT uv 2026-W44..2026-11", "views"), "4");
  EXPECT_EQ(Ask("UV.REPORT uv 2026-10..2026-W45", "views"), "4");
  Run("UV.ADD uv 2026-10-01 ann");
  // That day is only in its month, and 1 November is only in the week that also has October's last
  // days.
  EXPECT_EQ(Ask("UV.REPORT uv 2026-10..2026-W45", "views"), "null");
  EXPECT_EQ(Ask("UV.COUNT uv 2026-10..2026-W45"), "1");

  Run("SET pv:20261119 many");
  EXPECT_EQ(Ask("UV.REPORT uv 2d", "views"), "null");
  Run("UV.ADD app * ann");
  EXPECT_EQ(Ask("UV.REPORT app today", "views"), "null");
}

TEST_F(SeriesTest, ViewsIncludeADayThatAnApplicationsTtlRolledUpEarly) {
  UsePolicies({"uv* keep-days 90 keep-weeks 13 keep-months 13 count-views yes"});
  SetTime("2026-12-25 10:00");
  Restart();
  Run("UV.ADD uv 2026-11-10 ann");
  Run("UV.ADD uv 2026-11-30 bob cy dee");
  Run("PEXPIRE uv:20261130 1");
  clock_.Advance(1s);
  EXPECT_EQ(Ask("UV.REPORT uv 2026-11-01..2026-12-01", "views"), "4");
  EXPECT_EQ(Ask("UV.REPORT uv 2026-10-26..2026-11-30", "visitors"), "4");
  EXPECT_EQ(Ask("UV.REPORT uv 2026-10-26..2026-11-30", "views"), "4");
}

TEST_F(SeriesTest, ATrendGivesEachStepItsStatus) {
  Run("UV.ADD short 20261105 ann bob");
  Run("UV.ADD short 20261107 ann");
  Run("PFADD short:20261104 gone");
  Run("PFADD short:20261101 gone");
  Run("UV.POLICY APPLY short*");
  EXPECT_EQ(Ask("UV.TREND short 2026-11-04..2026-11-08 day"),
            R"([["2026-11-04",null,null,"expired"],["2026-11-05",2,2,"ok"],)"
            R"(["2026-11-06",null,null,"missing"],["2026-11-07",1,1,"ok"],)"
            R"(["2026-11-08",null,null,"future"]])");
  EXPECT_EQ(Ask("UV.TREND short 2026-11-01..2026-11-09 WEEK"),
            R"([["2026-W44",null,null,"expired"],["2026-W45",2,3,"partial"],)"
            R"(["2026-W46",null,null,"future"]])");
}

TEST_F(SeriesTest, AStepIsPartialIfItLacksAnyDayThatHasPassed) {
  for (int day = 2; day <= 6; ++day) Run(fmt::format("UV.ADD uv 2026-11-0{} ann", day));
  EXPECT_EQ(Ask("UV.TREND uv this-week WEEK"), R"([["2026-W45",1,5,"ok"]])");
  EXPECT_EQ(Ask("UV.TREND uv 2026-11-02..yesterday WEEK"), R"([["2026-W45",1,5,"ok"]])");
  EXPECT_EQ(Ask("UV.TREND uv 2026-11-03..today WEEK"), R"([["2026-W45",1,4,"partial"]])");
  EXPECT_EQ(Ask("UV.TREND uv this-month MONTH"), R"([["2026-11",1,5,"partial"]])");
}

TEST_F(SeriesTest, ABadReadSaysWhy) {
  EXPECT_THAT(ErrorOf("UV.COUNT uv 7days"), StartsWith(R"(ERR invalid period "7days"; expected)"));
  EXPECT_EQ(ErrorOf("UV.TREND uv 7d YEAR"),
            R"(ERR invalid step "YEAR"; expected MINUTE, HOUR, DAY, WEEK or MONTH)");
  EXPECT_EQ(ErrorOf("UV.COUNT uv app today"),
            R"(ERR series must share a time zone, but "app" is in UTC and "uv" in Asia/Shanghai)");
  EXPECT_THAT(ErrorOf("UV.COUNT app 2026-11-01 2026-11-07"), HasSubstr("a range is one word"));
  std::string many = "UV.COUNT";
  for (int i = 0; i < 28; ++i) many += fmt::format(" app:{}", i);
  EXPECT_THAT(ErrorOf(many + " 3660d"), HasSubstr("over the limit of 100000"));

  Run("SET uv:20261106 text");
  for (const char* line : {"UV.COUNT uv 7d", "UV.SKETCH uv 7d", "UV.REPORT uv 7d",
                           "UV.TREND uv 7d DAY", "UV.OVERLAP uv today uv 7d"}) {
    EXPECT_THAT(ErrorOf(line), StartsWith(R"(WRONGTYPE Key "uv:20261106")"));
  }
}

TEST_F(SeriesTest, AScanOfSeriesFindsEveryOneThatTheUserMayRead) {
  std::set<std::string> expected;
  for (int page = 0; page < 600; ++page) {
    expected.insert(fmt::format("uv:{{one}}:{}", page));
    Run(fmt::format("UV.ADD uv:{{one}}:{} * ann", page));
  }
  Run("UV.ADD hidden * ann");
  Run("ACL SETUSER default resetkeys ~?v:*");
  std::set<std::string> found;
  std::string cursor = "0";
  do {
    const Reply step = Run("UV.SERIES " + cursor);
    cursor = step.elements.at(0).text;
    for (const std::string& name : step.elements.at(1).strings()) found.insert(name);
  } while (cursor != "0");
  EXPECT_EQ(found, expected);
  EXPECT_EQ(ErrorOf("UV.SERIES 137438953472"), "ERR invalid cursor");
}

TEST_F(SeriesTest, InfoGivesThePolicyInForce) {
  SetTime("2026-11-07 07:00");
  EXPECT_EQ(Ask("UV.INFO uv:{home}"),
            R"({"match":"uv*","time-zone":"Asia/Shanghai","day-format":"%Y%m%d","keep-days":7,)"
            R"("keep-weeks":4,"keep-months":3,"all-time":1,"count-views":1,"today":"2026-11-07",)"
            R"("first-day":null,"last-day":null,"bytes":0,"keep-hours":null,"keep-minutes":null,)"
            R"("max-values":100000,"max-rows":1000000,)"
            R"("precision":"standard","identity":null,"id-key-fingerprint":null})");
  Run("HELLO 2");
  EXPECT_EQ(Ask("UV.INFO app"),
            R"(["match",null,"time-zone","UTC","day-format","%Y%m%d","keep-days",null,)"
            R"("keep-weeks",null,"keep-months",null,"all-time",0,"count-views",0,)"
            R"("today","2026-11-06","first-day",null,"last-day",null,"bytes",0,"keep-hours",null,)"
            R"("keep-minutes",null,"max-values",100000,"max-rows",1000000,)"
            R"("precision","standard","identity",null,"id-key-fingerprint",null])");
}

}  // namespace
}  // namespace footfall::test
