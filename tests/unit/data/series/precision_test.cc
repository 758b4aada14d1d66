// The policy key precision, and UV.NEW, UV.RETENTION and UV.FUNNEL.
#include <fmt/format.h>

#include "sketch/hll/register.h"
#include "unit/data/series/standby.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class PrecisionTest : public StandbyTest {
 protected:
  void SetUp() override {
    UsePolicies(
        {"uv* time-zone Asia/Shanghai precision high keep-days 7 keep-months 3 all-time yes",
         "plain* time-zone Asia/Shanghai keep-days 7"});
    RestartBoth();
  }

  // Adds the ids from `first` on after those words.
  Reply Add(std::string_view start, int first, int count) {
    Words words = Split(start);
    for (int id = first; id < first + count; ++id) words.push_back(std::to_string(id));
    return client_->RunWords(words);
  }

  // An id that Redis's sketch cannot tell from ann.
  static std::string TwinOfAnn() {
    int id = 0;
    while (hll::Hash(std::to_string(id)) != hll::Hash("ann")) ++id;
    return std::to_string(id);
  }

  std::string IsExact(std::string_view question) {
    std::string answer = Ask(fmt::format("UV.REPORT {}", question), "exact");
    EXPECT_EQ(standby_->CatchUp().Run(fmt::format("UV.REPORT {}", question)),
              Run(fmt::format("UV.REPORT {}", question)));
    return answer;
  }

  int CountFineKeys() {
    return static_cast<int>(std::ranges::count_if(
        ReservedKeys(), [](const std::string& key) { return key.find(":fine") != key.npos; }));
  }
};

TEST_F(PrecisionTest, AVisitorWhoRaisesNoRegisterIsCountedAndLogged) {
  for (const std::string start : {"UV.ADD uv *", "UV.VISIT uv *", "PFADD uv:20261107",
                                  "PFADD uv:2026-11-07", "PFADD uv:month:202611"}) {
    SCOPED_TRACE(start);
    Run("UV.DEL uv all");
    Run(start + " ann");
    EXPECT_NE(Run(start + " " + TwinOfAnn()), Integer(1));
    EXPECT_EQ(standby_->CatchUp().Run("UV.COUNT uv this-month"), Integer(2));
    RestartBoth();
    EXPECT_EQ(Ask("UV.COUNT uv this-month"), "2");
    EXPECT_EQ(IsExact("uv this-month"), "1");
    EXPECT_EQ(Ask("PFCOUNT uv:20261107 uv:2026-11-07 uv:month:202611"), "1");
  }
}

TEST_F(PrecisionTest, TheOrdinaryKeyIsRedissAndOtherSeriesGetNothingMore) {
  for (const int count : {10, 3000, 20'000}) {
    Add("UV.ADD uv *", 0, count);
    Add("UV.ADD plain *", 0, count);
    EXPECT_EQ(Run("GET uv:20261107"), Run("GET plain:20261107"));
    EXPECT_EQ(Run("UV.SKETCH uv today"), Run("UV.SKETCH plain today"));
  }
  EXPECT_EQ(CountFineKeys(), 1);
  EXPECT_EQ(Run("KEYS *:*").elements.size(), 2);
  EXPECT_EQ(IsExact("plain today"), "0");
  EXPECT_EQ(IsExact("uv plain today"), "0");
}

TEST_F(PrecisionTest, ADayIsExactUpTo16384VisitorsAndAPeriodBeyondThat) {
  Add("UV.ADD uv 2026-11-06", 0, 16'384);
  Add("UV.ADD uv *", 10'000, 16'384);
  EXPECT_EQ(Ask("UV.COUNT uv 7d"), "26384");
  EXPECT_EQ(Ask("UV.REPORT uv 7d", "high"), "26384");
  EXPECT_EQ(Ask("UV.TOP uv* today"), R"([["uv",16384,null,"ok"]])");

  Run("UV.ADD uv * one-more");
  EXPECT_EQ(IsExact("uv yesterday"), "1");
  EXPECT_EQ(IsExact("uv today"), "0");
  EXPECT_NEAR(static_cast<double>(Run("UV.COUNT uv 7d").integer()), 26'385, 200);
  EXPECT_EQ(Ask("UV.NEW uv today", "exact"), "0");
  EXPECT_NEAR(std::stoi(Ask("UV.NEW uv today", "new")), 10'001, 200);
  EXPECT_EQ(Ask("UV.OVERLAP uv today uv yesterday", "exact"), "0");
  EXPECT_EQ(Run("UV.TREND uv today DAY WINDOW 2d").elements.at(0).elements.at(1),
            Run("UV.COUNT uv 2d"));
}

TEST_F(PrecisionTest, ALargeRowIsEstimatedAndTheOthersStayExact) {
  std::vector<Words> visits;
  visits.reserve(19'000);
  for (int i = 0; i < 19'000; ++i)
    visits.push_back(Split(fmt::format("UV.VISIT uv * {} page /{}", i % 17'000, i / 17'000)));
  client_->SendBatch(visits);
  TidyRows();
  RestartBoth();
  TidyRows();
  const Reply lines = Run("UV.BREAKDOWN uv today page");
  EXPECT_NEAR(static_cast<double>(lines.elements.at(0).elements.at(1).integer()), 17'000, 150);
  EXPECT_EQ(Json(lines.elements.at(1)), R"(["/1",2000,2000,"ok"])");
  EXPECT_EQ(Run("UV.BREAKDOWN uv today page LIMIT 1").elements.at(0), lines.elements[0]);
  EXPECT_EQ(Ask("UV.REPORT uv today WHERE page /0", "exact"), "0");
  EXPECT_EQ(IsExact("uv today WHERE page /1"), "1");
}

TEST_F(PrecisionTest, TheTopSeriesIsFoundByItsExactCount) {
  Run("UV.ADD uv:twins * ann " + TwinOfAnn());
  for (int i = 0; i < 50; ++i) Run(fmt::format("UV.ADD uv:{} * bob", i));
  EXPECT_EQ(Ask("UV.TOP uv* today LIMIT 1"), R"([["uv:twins",2,null,"ok"]])");
}

TEST_F(PrecisionTest, ADayThatTakesRedissBytesHasStandardPrecisionFromThenOn) {
  Run("PFADD twin " + TwinOfAnn());
  const std::string bytes = Run("GET twin").text;
  const Words changes[] = {{"PFMERGE", "uv:20261107", "twin"},
                           {"SET", "uv:20261107", bytes},
                           {"UV.MERGE", "uv", "*", bytes},
                           {"COPY", "twin", "uv:20261107", "REPLACE"}};
  for (const Words& change : changes) {
    SCOPED_TRACE(change[0]);
    Run("UV.DEL uv all");
    Run("UV.ADD uv 2026-11-06 bob");
    Run("UV.ADD uv * ann");
    client_->RunWords(change);
    Run("UV.ADD uv * cy");
    EXPECT_EQ(IsExact("uv today"), "0");
    EXPECT_EQ(IsExact("uv 7d"), "0");
    EXPECT_EQ(IsExact("uv yesterday"), "1");
    EXPECT_EQ(CountFineKeys(), 1);
  }
  PassDays(9);
  EXPECT_EQ(Ask("UV.COUNT uv all"), "3");
  EXPECT_EQ(IsExact("uv all"), "0");
  EXPECT_EQ(CountFineKeys(), 0);
}

TEST_F(PrecisionTest, ASketchThatChangesBehindItsListIsNotExact) {
  Run("UV.ADD uv * ann");
  Run("PFADD other bob cy");
  Run("PFDEBUG TODENSE other");
  Run("PFDEBUG TODENSE uv:20261107");
  EXPECT_EQ(IsExact("uv today"), "1");
  client_->RunWords({"SETRANGE", "uv:20261107", "0", Run("GET other").text});
  EXPECT_EQ(IsExact("uv today"), "0");
  // The list would fold to the sketch again, if it took these.
  Run("PFADD uv:20261107 ann bob cy");
  EXPECT_EQ(IsExact("uv today"), "0");
}

TEST_F(PrecisionTest, AChangeOfPolicyAppliesToDaysThatItSeesWhole) {
  Run("UV.VISIT plain 2026-11-06 ann page /a");
  Run("UV.POLICY SET plain* precision high");
  for (const char* day : {"2026-11-06", "*"})
    Run(fmt::format("UV.VISIT plain {} bob page /a", day));
  for (const std::string filter : {"", " WHERE page /a"}) {
    EXPECT_EQ(IsExact("plain yesterday" + filter), "0");
    EXPECT_EQ(IsExact("plain today" + filter), "1");
    EXPECT_EQ(Ask("UV.COUNT plain 7d" + filter), "2");
  }

  for (const std::string start : {"UV.ADD uv *", "PFADD uv:20261107"}) {
    Run("UV.DEL uv all");
    Run("UV.ADD uv 2026-11-06 ann");
    Run("UV.ADD uv * ann");
    Run("UV.POLICY SET uv* precision standard");
    EXPECT_EQ(IsExact("uv yesterday"), "0");
    Run(start + " " + TwinOfAnn());
    Run("UV.POLICY SET uv* precision high");
    EXPECT_EQ(IsExact("uv yesterday"), "1");
    EXPECT_EQ(IsExact("uv today"), "0");
  }
  EXPECT_THAT(ErrorOf("UV.POLICY SET uv* precision exact"), HasSubstr("standard or high"));
}

TEST_F(PrecisionTest, TheListGoesWhereItsDayGoes) {
  Run("UV.ADD uv * ann " + TwinOfAnn());
  const int bytes = std::stoi(Ask("UV.INFO uv", "bytes"));
  Add("UV.ADD uv *", 1'000'000, 1000);
  EXPECT_GT(std::stoi(Ask("UV.INFO uv", "bytes")), bytes + 8000);
  Run("UV.RENAME uv uv:moved");
  EXPECT_EQ(Ask("UV.COUNT uv:moved today"), "1002");
  client_->RunWords({"UV.RESTORE", "uv", Run("UV.DUMP uv:moved 2026-11-07").text});
  EXPECT_EQ(IsExact("uv today"), "1");
  EXPECT_EQ(Ask("UV.COUNT uv today"), "1002");
  Run("DEL uv:20261107");
  EXPECT_EQ(CountFineKeys(), 1);

  PassDays(9);
  EXPECT_EQ(Ask("UV.COUNT uv:moved 2026-11"), "1002");
  EXPECT_EQ(IsExact("uv:moved 2026-11-07"), "0");
  EXPECT_EQ(CountFineKeys(), 2);
  PassDays(150);
  EXPECT_EQ(CountFineKeys(), 1);
  Run("UV.DEL uv:moved all");
  EXPECT_EQ(CountFineKeys(), 0);
}

TEST_F(PrecisionTest, TheFullFormCarriesAnyPrecisionToAnotherSeries) {
  for (const int count : {2000, 20'000}) {
    Add("UV.ADD uv *", 0, count);
    const std::string full = Run("UV.SKETCH uv today FULL").text;
    for (int times = 0; times < 2; ++times)
      EXPECT_EQ(client_->RunWords({"UV.MERGE", "uv:world", "*", full}), Ok());
    EXPECT_EQ(Run("UV.COUNT uv:world today"), Run("UV.COUNT uv today"));
    EXPECT_EQ(IsExact("uv:world today"), count == 2000 ? "1" : "0");
    EXPECT_EQ(client_->RunWords({"UV.MERGE", "plain", "*", full}), Ok());
    EXPECT_EQ(Run("UV.COUNT plain today"), Run("PFCOUNT uv:20261107"));
    for (const std::string& damaged : {full + "\n", full.substr(0, 13), full.substr(0, 4)})
      EXPECT_THAT(client_->RunWords({"UV.MERGE", "uv", "*", damaged}).text, HasSubstr("checksum"));
  }
  client_->RunWords({"UV.MERGE", "uv:other", "*", Run("UV.SKETCH plain today FULL").text});
  EXPECT_EQ(Run("UV.COUNT uv:other today"), Run("UV.COUNT plain today"));
}

TEST_F(PrecisionTest, NewVisitorsAreComparedWithAllThatIsHeld) {
  for (const std::string series : {"uv", "plain"}) {
    Run("UV.ADD " + series + " * ann bob");
    EXPECT_EQ(Ask("UV.NEW " + series + " today", "new"), "2");
    EXPECT_EQ(Ask("UV.NEW " + series + " today", "since"), "null");
    EXPECT_EQ(Ask("UV.NEW " + series + " yesterday"), "null");
  }
  PassDays(20);
  for (const std::string series : {"uv", "plain"}) {
    Run("UV.ADD " + series + " 2026-11-25 cy");
    Run("UV.ADD " + series + " * ann cy dee");
  }
  EXPECT_EQ(Ask("UV.NEW uv today"),
            R"({"new":1,"low":1,"high":1,"exact":1,"returning":2,"since":"2026-11-07"})");
  EXPECT_EQ(Ask("UV.NEW plain today"),
            R"({"new":2,"low":2,"high":2,"exact":0,"returning":1,"since":"2026-11-25"})");
  EXPECT_EQ(Ask("UV.NEW uv all", "new"), "4");
  EXPECT_THAT(ErrorOf("UV.NEW plain 30d"), StartsWith("EXPIRED"));
  EXPECT_THAT(ErrorOf("UV.RETENTION uv 30d DAY"), StartsWith("EXPIRED"));
}

TEST_F(PrecisionTest, NewVisitorsAreComparedWithAMonthThatThePeriodCutsOrElseAreNotExact) {
  Run("UV.POLICY SET uv* all-time no keep-weeks 1");
  for (const char* visit : {"2026-09-10 zed", "2026-11-01 ann", "* bob"})
    Run(fmt::format("UV.ADD uv {}", visit));
  PassDays(2);
  Run("UV.ADD uv * ann cy");
  EXPECT_EQ(Ask("UV.NEW uv this-week"),
            R"({"new":1,"low":1,"high":1,"exact":1,"returning":1,"since":"2026-09-10"})");
  EXPECT_EQ(Ask("UV.RETENTION uv today DAY NEW"), R"([["2026-11-09",1,[]]])");

  // The month now holds a day of the period too, and so cannot say who came before it.
  PassDays(8);
  EXPECT_EQ(Ask("UV.NEW uv 2026-W46"),
            R"({"new":2,"low":2,"high":2,"exact":0,"returning":0,"since":null})");
  EXPECT_THAT(ErrorOf("UV.RETENTION uv 2026-W46 WEEK NEW"), StartsWith("EXPIRED Who is new"));
  EXPECT_EQ(Ask("UV.NEW uv this-month", "exact"), "1");
  Run("UV.DEL uv 2026-09");
  EXPECT_EQ(Ask("UV.NEW uv 2026-W46", "exact"), "0");
}

TEST_F(PrecisionTest, ARollUpThatAClientHasWrittenToCannotSayWhoCameEarlier) {
  for (const std::string change :
       {"PFADD {} bob", "PFMERGE {} uv:20261117", "COPY uv:20261117 {} REPLACE"}) {
    SCOPED_TRACE(change);
    Run("UV.DEL uv all");
    SetTime("2026-11-17 10:00");
    Run("UV.ADD uv 2026-11-02 ann");
    Run("UV.ADD uv * ann bob");
    EXPECT_EQ(Ask("UV.NEW uv today", "new"), "1");
    Run(fmt::format(fmt::runtime(change), "uv:all"));
    EXPECT_EQ(Ask("UV.NEW uv today", "new"), "1");
    EXPECT_THAT(ErrorOf("UV.COUNT uv all..yesterday"), StartsWith("EXPIRED"));
    Run(fmt::format(fmt::runtime(change), "uv:month:202611"));
    EXPECT_EQ(Ask("UV.NEW uv today"),
              R"({"new":2,"low":2,"high":2,"exact":0,"returning":0,"since":null})");
    EXPECT_EQ(standby_->CatchUp().Run("UV.NEW uv today"), Run("UV.NEW uv today"));
    EXPECT_EQ(Ask("UV.COUNT uv all"), "2");
  }
}

TEST_F(PrecisionTest, StandardPrecisionComparesTwoSetsAndNoMore) {
  for (const char* visit : {"2026-11-06 ann page /a", "2026-11-06 bob page /a", "* ann page /b"})
    Run(fmt::format("UV.VISIT plain {}", visit));
  EXPECT_EQ(Ask("UV.RETENTION plain 2026-11-06..2026-11-30 DAY"),
            R"([["2026-11-06",2,[[1,1,1]]],["2026-11-07",1,[]]])");
  EXPECT_EQ(Ask("UV.FUNNEL plain 7d page /a /b"), R"([["/a",2,2,2],["/b",1,1,1]])");
  for (const char* line : {"UV.RETENTION plain 7d DAY NEW", "UV.FUNNEL plain 7d page /a /b /c"})
    EXPECT_THAT(ErrorOf(line), HasSubstr("precision high")) << line;
}

TEST_F(PrecisionTest, BadQuestionsGetTheirCause) {
  Run("UV.POLICY SET uv* keep-hours 5 max-values 1");
  Run("UV.ADD uv * ann");
  Run("UV.VISIT uv:full * ann page /a");
  Run("UV.VISIT uv:full * ann page /b");
  const std::pair<std::string, std::string> cases[] = {
      {"UV.NEW uv 2h", "needs whole days"},
      {"UV.NEW uv today LIMIT 1", "syntax error"},
      {"UV.NEW uv today WHERE page /a", "INCOMPLETE"},
      {"UV.RETENTION uv 7d HOUR", "expected DAY, WEEK or MONTH"},
      {"UV.RETENTION uv 7d DAY OLD", "NEW"},
      {"UV.RETENTION uv 401d DAY", "limit of 400"},
      {"UV.FUNNEL uv today page /a", "INCOMPLETE"},
      {"UV.FUNNEL uv:full today page /a /b", "INCOMPLETE"},
      {"UV.FUNNEL uv today '' /a", "invalid dimension"},
      {fmt::format("UV.FUNNEL uv today page {}", fmt::join(Words(33, "/a"), " ")), "limit of 32"},
  };
  for (const auto& [line, cause] : cases) EXPECT_THAT(ErrorOf(line), HasSubstr(cause)) << line;
  EXPECT_EQ(Ask("UV.RETENTION uv 2027-01 DAY NEW"), "[]");
  EXPECT_EQ(Ask("UV.FUNNEL uv yesterday page /a"), R"([["/a",0,0,0]])");
}

TEST_F(PrecisionTest, NewVisitorsNeedTheRightToReadTheEarlierDays) {
  Run("UV.ADD uv 2026-11-06 ann");
  Run("UV.ADD uv * ann");
  Run("ACL SETUSER today on nopass +@all ~uv:20261107");
  Run("AUTH today x");
  EXPECT_EQ(Ask("UV.RETENTION uv today DAY"), R"([["2026-11-07",1,[]]])");
  for (const char* line :
       {"UV.NEW uv today", "UV.RETENTION uv today DAY NEW", "UV.FUNNEL uv 2d a b"})
    EXPECT_THAT(Run(line).text, StartsWith("NOPERM")) << line;
}

}  // namespace
}  // namespace footfall::test
