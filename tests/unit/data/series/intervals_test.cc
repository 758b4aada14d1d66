// Hours, minutes and rolling windows.
#include <random>

#include <fmt/format.h>

#include "data/calendar/day.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class IntervalsTest : public SeriesTest {
 protected:
  void SetUp() override {
    Restart();
    ASSERT_EQ(Run("UV.POLICY SET uv* keep-hours 48 keep-minutes 60"), Ok());
  }

  // Sends a new visitor each quarter of an hour around that day, and gives "label visitors" for its
  // hours.
  Words HoursOf(const std::string& zone, const std::string& day) {
    Run("FLUSHALL");
    SetTime(day + " 08:00");
    clock_.Advance(-14h);
    Run("UV.POLICY SET uv* time-zone " + zone);
    for (int quarter = 0; quarter < 4 * 48; ++quarter, clock_.Advance(15min))
      Run(fmt::format("UV.ADD uv * {}", quarter));
    Words hours;
    std::int64_t views = 0;
    for (const Reply& step : Run("UV.TREND uv " + day + " HOUR").elements) {
      hours.push_back(fmt::format("{} {}", step.elements.at(0).text, step.elements.at(2).text));
      EXPECT_EQ(step.elements.at(3), Bulk("ok")) << hours.back();
      views += step.elements.at(2).integer();
    }
    EXPECT_EQ(Ask("UV.REPORT uv " + day, "views"), std::to_string(views));
    return hours;
  }
};

TEST_F(IntervalsTest, RecentPeriodsEndWithThePresentMinuteOrHour) {
  Run("UV.ADD uv * ann bob");
  SetTime("2026-11-07 10:04");
  Run("UV.VISIT uv * ann page /a");
  Run("UV.ADD uv 2026-11-07T09:30:00 cy");
  Restart();
  EXPECT_EQ(Ask("UV.COUNT uv 1m"), "1");
  EXPECT_EQ(Ask("UV.COUNT uv 5m"), "2");
  EXPECT_EQ(Ask("UV.COUNT uv 1h"), "2");
  EXPECT_EQ(Ask("UV.COUNT uv 24H"), "3");
  EXPECT_EQ(Ask("UV.TREND uv 2m MINUTE"),
            R"([["2026-11-07T10:03+08:00",0,0,"ok"],["2026-11-07T10:04+08:00",1,1,"ok"]])");
  EXPECT_EQ(Ask("UV.TOP uv* 5m"), R"([["uv",2,3,"ok"]])");
  EXPECT_EQ(Ask("UV.OVERLAP uv 1m uv today", "both"), "1");

  const Reply today = Run("UV.TREND uv today HOUR");
  ASSERT_EQ(today.elements.size(), 24);
  EXPECT_EQ(Json(today.elements[10]), R"(["2026-11-07T10:00+08:00",2,3,"ok"])");
  EXPECT_EQ(Json(today.elements[11]), R"(["2026-11-07T11:00+08:00",null,null,"future"])");
}

TEST_F(IntervalsTest, HoursFollowTheZonesClocks) {
  const Words autumn = HoursOf("America/New_York", "2027-11-07");
  ASSERT_EQ(autumn.size(), 25);
  EXPECT_EQ(autumn[1], "2027-11-07T01:00-04:00 4");
  EXPECT_EQ(autumn[2], "2027-11-07T01:00-05:00 4");

  const Words spring = HoursOf("Europe/Berlin", "2028-03-26");
  ASSERT_EQ(spring.size(), 23);
  EXPECT_EQ(spring[1], "2028-03-26T01:00+01:00 4");
  EXPECT_EQ(spring[2], "2028-03-26T03:00+02:00 4");

  const Words kathmandu = HoursOf("Asia/Kathmandu", "2028-06-01");
  ASSERT_EQ(kathmandu.size(), 24);
  EXPECT_EQ(kathmandu.front(), "2028-06-01T00:00+05:45 4");
  EXPECT_EQ(kathmandu.back(), "2028-06-01T23:00+05:45 4");

  // Its clocks move by half an hour.
  EXPECT_THAT(HoursOf("Australia/Lord_Howe", "2028-10-01"),
              testing::Contains("2028-10-01T02:30+11:00 2"));
  // Its day starts at one o'clock.
  EXPECT_EQ(HoursOf("America/Havana", "2029-03-11").front(), "2029-03-11T01:00-04:00 4");
}

TEST_F(IntervalsTest, VisitorsWithoutATimeMakeTheIntervalsSoFarPartial) {
  for (const std::string line : {"PFADD uv:20261107 ann", "UV.ADD uv 2026-11-07 ann"}) {
    Run("UV.DEL uv today");
    Run("UV.ADD uv * ann");
    Run(line);
    EXPECT_THAT(ErrorOf("UV.COUNT uv 5m"), StartsWith("INCOMPLETE")) << line;
    EXPECT_EQ(Ask("UV.REPORT uv 5m", "visitors"), "1");
    EXPECT_THAT(Ask("UV.TREND uv 1h HOUR"), HasSubstr("partial"));
    clock_.Advance(6min);
    EXPECT_EQ(Ask("UV.COUNT uv 5m"), "0");
  }
}

TEST_F(IntervalsTest, NothingIsKnownFromBeforeThePolicy) {
  Run("UV.ADD short * ann");
  EXPECT_THAT(ErrorOf("UV.COUNT short 5m"), HasSubstr("set keep-minutes"));
  EXPECT_THAT(ErrorOf("UV.TREND short today HOUR"), HasSubstr("set keep-hours"));
  Run("UV.POLICY SET short* keep-minutes 10");
  Run("UV.ADD short * bob");
  EXPECT_THAT(ErrorOf("UV.COUNT short 5m"), StartsWith("INCOMPLETE"));
  clock_.Advance(5min);
  Run("UV.ADD short * cy");
  EXPECT_EQ(Ask("UV.COUNT short 5m"), "1");
}

TEST_F(IntervalsTest, IntervalsExpireAndGoWithTheirSeries) {
  Run("UV.ADD uv * ann");
  ASSERT_EQ(Run("UV.RENAME uv uv:new"), Ok());
  EXPECT_EQ(Ask("UV.COUNT uv:new 60m"), "1");
  clock_.Advance(2h);
  EXPECT_THAT(ErrorOf("UV.COUNT uv:new 180m"), StartsWith("EXPIRED"));
  Run("UV.POLICY SET uv* keep-minutes 600");
  EXPECT_THAT(ErrorOf("UV.COUNT uv:new 180m"), StartsWith("EXPIRED"));
  EXPECT_EQ(Ask("UV.COUNT uv:new 3h"), "1");

  Run("UV.ADD uv * ann");
  Run("UV.DEL uv today");
  EXPECT_EQ(Ask("UV.COUNT uv 1h"), "null");
  PassDays(3);
  EXPECT_THAT(ReservedKeys(), testing::Not(testing::Contains(HasSubstr(":detail:"))));
}

TEST_F(IntervalsTest, KeepingThemLongerSpoilsNone) {
  Run("UV.ADD uv * ann");
  clock_.Advance(30min);
  Run("UV.POLICY SET uv* keep-minutes 600");
  Run("UV.ADD uv * bob");
  clock_.Advance(2h);
  server_->ExpireKeys();
  EXPECT_EQ(Ask("UV.COUNT uv 160m"), "2");
}

TEST_F(IntervalsTest, AChangeOfZoneThatChangesTheDateIsNoticed) {
  Run("UV.ADD uv * ann");
  Run("UV.POLICY SET uv* time-zone America/St_Johns");
  EXPECT_THAT(ErrorOf("UV.COUNT uv 2h"), StartsWith("INCOMPLETE"));
  Run("UV.ADD uv * bob");
  EXPECT_THAT(ErrorOf("UV.COUNT uv 2h"), StartsWith("INCOMPLETE"));
}

TEST_F(IntervalsTest, TheyAreEvictedWithTheirDay) {
  Run("UV.ADD uv * ann");
  Run("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1");
  Run("PING");
  EXPECT_THAT(ReservedKeys(), testing::Not(testing::Contains(HasSubstr(":detail:"))));
  EXPECT_EQ(Run("UV.COUNT uv 5m").type, '-');
}

TEST_F(IntervalsTest, QuestionsThatIntervalsCannotAnswerAreRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"UV.COUNT uv 5m WHERE page /a", "needs whole days"},
      {"UV.BREAKDOWN uv 24h page", "needs whole days"},
      {"UV.DEL uv 5m", "needs whole days"},
      {"UV.TREND uv 24h DAY", "needs whole days"},
      {"UV.TREND uv 5m HOUR", "the step MINUTE"},
      {"UV.TREND uv all HOUR", "a period with a start"},
      {"UV.TREND uv today HOUR WINDOW 2d", "DAY, WEEK or MONTH"},
      {"UV.TREND uv 30d MINUTE", "over the limit"},
      {"UV.COUNT uv 999999999h", "over the limit"},
      {"UV.TREND uv 7d DAY WINDOW 30", "invalid WINDOW"},
      {"UV.TREND uv 7d DAY WINDOW 1001d", "invalid WINDOW"},
  };
  for (const auto& [line, cause] : cases) EXPECT_THAT(ErrorOf(line), HasSubstr(cause)) << line;
}

TEST_F(IntervalsTest, QuartersAndYearsArePeriods) {
  const std::pair<const char*, const char*> cases[] = {{"this-quarter", "2026-10-01..2026-12-31"},
                                                       {"LAST-QUARTER", "2026-07-01..2026-09-30"},
                                                       {"2026-Q1", "2026-01-01..2026-03-31"},
                                                       {"this-year", "2026-01-01..2026-12-31"},
                                                       {"last-year", "2025-01-01..2025-12-31"}};
  for (const auto& [name, days] : cases)
    EXPECT_EQ(Run(fmt::format("UV.REPORT uv {}", name)), Run(fmt::format("UV.REPORT uv {}", days)));
  SetTime("2027-02-01 10:00");
  EXPECT_EQ(Ask("UV.REPORT uv last-quarter", "first-day"), R"("2026-10-01")");
}

TEST_F(IntervalsTest, EachStepOfARollingTrendIsTheCountOfItsWindow) {
  Run("UV.POLICY SET uv* keep-days 40");
  std::mt19937_64 random(1);
  for (int day = 0; day < 60; ++day) {
    for (auto left = random() % 4 * (day % 9 == 0 ? 900 / kThinning : 20); left > 0; --left) {
      Run(fmt::format("UV.VISIT uv * {} side {}", random() % 3000, left % 2));
    }
    PassDays(1);
  }
  int counted = 0;
  for (const std::string filter : {"", " WHERE side 1"}) {
    for (const int window : {1, 7, 30}) {
      for (const Reply& step :
           Run(fmt::format("UV.TREND uv 60d DAY WINDOW {}d{}", window, filter)).elements) {
        const std::string query =
            fmt::format("uv {}d@{}{}", window, step.elements.at(0).text, filter);
        if (Run("UV.COUNT " + query).type == '-') {
          EXPECT_NE(step.elements.at(3), Bulk("ok")) << query;
          continue;
        }
        EXPECT_EQ(Json(step.elements.at(1)), Ask("UV.REPORT " + query, "visitors")) << query;
        EXPECT_EQ(Json(step.elements.at(2)), Ask("UV.REPORT " + query, "views")) << query;
        ++counted;
      }
    }
  }
  EXPECT_GT(counted, 150);
  EXPECT_EQ(Run("UV.TREND uv last-week WEEK WINDOW 14d").elements.at(0).elements.at(1),
            Run("UV.COUNT uv 14d@2027-01-03"));
}

}  // namespace
}  // namespace footfall::test
