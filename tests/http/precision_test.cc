// Bounds at high precision, and the routes of new visitors, cohorts and funnels.
#include <string>

#include "http/fixture.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class PrecisionApiTest : public HttpTest {
 protected:
  void SetUp() override {
    Start("--series 'fine precision high' --user 'ann on >pw +@all ~ours*'");
  }

  void AddVisitors(const std::string& series, const std::string& day, int count) const {
    Words words = {"UV.ADD", series, day};
    words.reserve(words.size() + count);
    for (int visitor = 0; visitor < count; ++visitor) words.push_back(std::to_string(visitor));
    server_.Connect().Pipeline({words});
  }

  // Of the two weeks' visitors, bob is not new, and ann comes back.
  void AddVisits(std::string_view series) const {
    for (const char* visit :
         {"2026-10-30 bob page /", "2026-11-06 ann page /", "2026-11-06 bob page /",
          "2026-11-06 cyd page /cart", "2026-11-09 ann page /cart", "2026-11-09 ann page /paid"})
      Run(fmt::format("UV.VISIT {} {}", series, visit));
  }

  Page Ask(std::string_view route, std::string_view series, std::string_view more = "") const {
    return Get(
        fmt::format("/api/{}?series={}&period=2026-11-03..2026-11-15{}", route, series, more));
  }
};

TEST_F(PrecisionApiTest, EachStepOfATrendHasTheBoundsOfItsOwnPrecision) {
  AddVisitors("mixed", "2026-11-03", 5'000);
  Run("UV.POLICY SET mixed precision high");
  AddVisitors("mixed", "2026-11-04", 5'000);
  AddVisitors("mixed", "2026-11-05", 20'000);

  const std::string trend = Ask("trend", "mixed").body;
  for (const char* day : {"2026-11-03", "2026-11-04", "2026-11-05"}) {
    const std::string report = Get(fmt::format("/api/report?series=mixed&period={}", day)).body;
    const std::string counts = report.substr(1, report.find(R"("views")") - 1);
    EXPECT_THAT(trend, HasSubstr(fmt::format(R"("{}","clipped":false,{})", day, counts)));
  }
  EXPECT_THAT(trend, AllOf(HasSubstr(R"("high":5000,"views":null,"status":"ok","exact":1})"),
                           HasSubstr(R"("status":"ok","exact":0})")));
  EXPECT_THAT(Ask("trend.csv", "mixed").body, HasSubstr(",false,5000,5000,5000,,ok\r\n"));
}

TEST_F(PrecisionApiTest, TheReportOfAStepKeepsToItsFiltersAndDays) {
  AddVisits("fine");
  EXPECT_THAT(Ask("trend.csv", "fine", "&step=month&where.page=/cart").body,
              EndsWith("2026-11,2026-11-03,2026-11-15,true,2,2,2,2,partial\r\n"));
  Run("UV.POLICY SET fine keep-hours 48");
  Run("UV.ADD fine * ann");
  EXPECT_THAT(Get("/api/trend?series=fine&period=2h&step=hour").body,
              AllOf(HasSubstr(R"("visitors":1,)"), Not(HasSubstr("exact"))));
}

TEST_F(PrecisionApiTest, NewVisitorsCohortsAndFunnelsAreThoseOfTheCommands) {
  AddVisits("fine");
  EXPECT_EQ(Ask("new", "fine", "&where.page=/").body,
            R"({"new":1,"low":1,"high":1,"exact":1,"returning":1,"since":"2026-10-30"})"
            "\n");
  EXPECT_EQ(Ask("retention", "fine", "&visitors=new").body,
            R"({"cohorts":[{"label":"2026-W45","first-day":"2026-11-03","last-day":"2026-11-08",)"
            R"("clipped":true,"visitors":2,"returning":[{"visitors":1,"low":1,"high":1}]},)"
            R"({"label":"2026-W46","first-day":"2026-11-09","last-day":"2026-11-15",)"
            R"("clipped":false,"visitors":0,"returning":[]}],"exact":1})"
            "\n");
  EXPECT_THAT(Ask("retention", "fine", "&where.page=/cart").body,
              HasSubstr(R"("visitors":1,"returning":[{"visitors":0,)"));
  EXPECT_EQ(Ask("funnel", "fine", "&dimension=page&value=/cart&value=/").body,
            R"({"steps":[{"name":"/cart","id":"%2Fcart","visitors":2,"low":2,"high":2},)"
            R"({"name":"/","id":"%2F","visitors":1,"low":1,"high":1}],"exact":1})"
            "\n");
}

TEST_F(PrecisionApiTest, BoundsThatMeetDoNotMakeAnEstimateExact) {
  AddVisits("plain");
  EXPECT_THAT(Ask("funnel", "plain", "&dimension=page&value=/").body,
              EndsWith("\"low\":2,\"high\":2}],\"exact\":0}\n"));
  EXPECT_THAT(Ask("retention", "plain", "&step=month").body, EndsWith("[]}],\"exact\":0}\n"));

  AddVisitors("fine", "2026-10-01", 20'000);
  AddVisits("fine");
  EXPECT_THAT(Ask("retention", "fine", "&step=month").body, EndsWith("\"exact\":1}\n"));
  EXPECT_THAT(Ask("retention", "fine", "&step=month&visitors=new").body,
              EndsWith("\"exact\":0}\n"));
}

TEST_F(PrecisionApiTest, WhatCannotBeAnsweredIsRefused) {
  AddVisits("fine");
  EXPECT_EQ(Ask("retention", "fine", "&visitors=some").status, 400);
  EXPECT_EQ(Ask("funnel", "fine", "&dimension=page").status, 400);
  EXPECT_THAT(Ask("funnel", "fine", "&dimension=page&value=/&where.page=/cart").body,
              HasSubstr("takes no filters"));
  Run("UV.POLICY SET a identity cookie");
  Run("UV.POLICY SET b identity login");
  const Page union_of_two = Ask("report", "a", "&series=b");
  EXPECT_EQ(union_of_two.status, 409);
  EXPECT_THAT(union_of_two.body, StartsWith(R"({"error":"IDENTITY )"));
}

TEST_F(PrecisionApiTest, NoRouteReadsAnotherUsersSeries) {
  AddVisits("fine");
  AddVisits("ours");
  for (const char* route : {"report", "trend", "trend.csv", "overlap", "dimensions", "breakdown",
                            "new", "retention", "funnel"}) {
    const auto status = [&](std::string_view series) {
      return Get(fmt::format("/api/{}?series={}&period=2026-11&period-b=2026-10&dimension=page"
                             "&value=/",
                             route, series),
                 "Host: localhost\r\nAuthorization: Basic YW5uOnB3\r\n")
          .status;
    };
    EXPECT_EQ(status("ours"), 200) << route;
    EXPECT_EQ(status("fine"), 403) << route;
  }
}

}  // namespace
}  // namespace footfall::test
