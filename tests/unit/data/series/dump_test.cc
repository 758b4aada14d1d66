// UV.SPANS, UV.DUMP and UV.RESTORE.
#include "data/transfer/dump.h"

#include <random>

#include "formats/rdb/crc64.h"
#include "sketch/rows/bytes.h"
#include "unit/data/series/standby.h"

namespace footfall::test {
namespace {

class SeriesDumpTest : public StandbyTest {
 protected:
  void SetUp() override { RestartBoth(); }

  Words DumpsOf(const std::string& name, const std::string& period = "all") {
    const Reply listing = client_->RunWords({"UV.SPANS", name, period});
    Words dumps;
    for (const std::string& span : listing.elements.at(1).strings())
      dumps.push_back(client_->RunWords({"UV.DUMP", name, span}).text);
    if (listing.elements.at(3) != Null()) dumps.push_back(listing.elements[3].text);
    return dumps;
  }

  // The replies, with a space after each.
  std::string Restore(const std::string& name, const Words& dumps) {
    std::string replies;
    for (const std::string& dump : dumps)
      replies += Json(client_->RunWords({"UV.RESTORE", name, dump})) + ' ';
    return replies;
  }

  static Words AnswersOf(TestClient& client, const std::string& name) {
    Words answers;
    for (const char* question :
         {"UV.REPORT {} all", "UV.REPORT {} 2026-11", "UV.REPORT {} 45d", "UV.TREND {} all DAY",
          "UV.TREND {} all WEEK", "UV.TREND {} all MONTH", "UV.TREND {} 14d HOUR",
          "UV.TREND {} 90m MINUTE", "UV.BREAKDOWN {} all page", "UV.BREAKDOWN {} 2026-12 page",
          "UV.BREAKDOWN {} 3d page", "UV.REPORT {} all WHERE page /1"})
      answers.push_back(Json(client.Run(fmt::format(fmt::runtime(question), name))));
    return answers;
  }

  void LiveRandomDays(std::mt19937& random, int count) {
    for (int day = 0; day < count; ++day) {
      PassDays(1);
      for (auto visits = random() % 4; visits > 0; --visits)
        Run(fmt::format("UV.VISIT uv * v{} page /{}", random() % 50, random() % 3));
      const std::int64_t earlier =
          clock_.NowMillis() / 1000 - 86'400 * static_cast<std::int64_t>(random() % 40);
      const calendar::Day past = calendar::Zone().DayAt(earlier * 1000);
      const std::string rare[] = {
          fmt::format("UV.VISIT uv {} late page /late", earlier),
          fmt::format("UV.ADD uv {} bare", earlier), fmt::format("PFADD uv:{} dashed", Label(past)),
          fmt::format("PFADD uv:week:{} found",
                      Label(past, calendar::Unit::kWeek, calendar::Spelling::kCompact))};
      if (const auto choice = random() % 16; choice < std::size(rare)) Run(rare[choice]);
    }
  }
};

TEST_F(SeriesDumpTest, ARestoredSeriesGivesTheSameAnswersHereOnAReplicaAndAfterARestart) {
  std::mt19937 random(1);
  for (const char* keys :
       {"keep-weeks 4 keep-months 3 all-time yes count-views yes keep-hours 240 keep-minutes 60",
        "keep-weeks 2 keep-months 1 all-time no count-views yes",
        "keep-weeks 3 keep-months none all-time no count-views no",
        "keep-weeks none keep-months none all-time yes count-views yes",
        "keep-weeks none keep-months none all-time no count-views yes"}) {
    SCOPED_TRACE(keys);
    Run("UV.DEL uv all");
    ASSERT_EQ(Run(fmt::format("UV.POLICY SET uv* {}", keys)), Ok());
    for (int round = 0; round < 3; ++round) {
      LiveRandomDays(random, 25);
      const Words answers = AnswersOf(*client_, "uv");
      const Words dumps = DumpsOf("uv");
      Run("UV.DEL uv all");
      ASSERT_NE(AnswersOf(*client_, "uv"), answers);

      EXPECT_THAT(Restore("uv", dumps), testing::MatchesRegex("([01] )+"));
      EXPECT_EQ(AnswersOf(*client_, "uv"), answers);
      EXPECT_THAT(Restore("uv", dumps), testing::MatchesRegex("(0 )+"));
      EXPECT_EQ(AnswersOf(standby_->CatchUp(), "uv"), answers);
      RestartBoth();
      EXPECT_EQ(AnswersOf(*client_, "uv"), answers);
    }
  }
}

TEST_F(SeriesDumpTest, ACopyGoesOnToRollUpAsItsOriginalDoes) {
  std::mt19937 random(2);
  for (int day = 0; day < 40; ++day) {
    PassDays(1);
    Run(fmt::format("UV.VISIT uv * v{} page /{}", random() % 50, random() % 3));
  }
  Restore("uv2", DumpsOf("uv"));
  PassDays(10);
  for (const char* question : {"UV.REPORT {} all", "UV.TREND {} all WEEK", "UV.TREND {} all MONTH",
                               "UV.BREAKDOWN {} all page"}) {
    EXPECT_EQ(Ask(fmt::format(fmt::runtime(question), "uv2")),
              Ask(fmt::format(fmt::runtime(question), "uv")));
  }
  EXPECT_EQ(Ask("UV.REPORT uv2 all", "views"), "40");
}

TEST_F(SeriesDumpTest, OnlyRollUpsInsideThePeriodAreListedAndTheirDaysAreExpiredElsewhere) {
  Run("UV.ADD uv 2026-10-20 ann");
  Run("UV.ADD uv * bob");
  EXPECT_EQ(Ask("UV.SPANS uv all", "spans"), R"(["2026-11-07","2026-10","2026-W43","all"])");
  EXPECT_EQ(Ask("UV.SPANS uv 2026-10-19..2026-10-25", "spans"), R"(["2026-W43"])");
  EXPECT_EQ(Ask("UV.SPANS uv today"), R"({"spans":["2026-11-07"],"record":null})");

  EXPECT_EQ(Restore("uv2", DumpsOf("uv", "2026-10-20")), "1 ");
  EXPECT_EQ(Ask("UV.REPORT uv2 2026-10", "expired-days"), R"(["2026-10-20"])");
  Restore("uv2", DumpsOf("uv", "2026-10"));
  EXPECT_EQ(Ask("UV.TREND uv2 2026-10 MONTH"), R"([["2026-10",1,1,"partial"]])");
  EXPECT_EQ(Ask("UV.REPORT uv2 2026-10", "expired-days"), "[]");
}

TEST_F(SeriesDumpTest, AnExpiredDayReturnsWithoutADeadlineIfItWasDumpedWhole) {
  Run("UV.ADD short * ann");
  const Words early = DumpsOf("short");
  Run("UV.ADD short * bob");
  PassDays(1);
  const Words whole = DumpsOf("short");
  PassDays(10);
  EXPECT_THAT(Restore("short", early), testing::HasSubstr("dumped before it had ended"));
  EXPECT_EQ(Restore("short", whole), "1 ");
  PassDays(10);
  EXPECT_EQ(Ask("UV.TREND short 2026-11-07 DAY"), R"([["2026-11-07",2,2,"ok"]])");
  EXPECT_EQ(DeadlineOf("short:20261107"), "never");
}

TEST_F(SeriesDumpTest, OtherDataOfTheSameDaysIsNeitherReplacedNorAddedTo) {
  Run("UV.ADD uv * ann");
  const Words day = DumpsOf("uv");
  Run("UV.ADD uv * ann");
  EXPECT_EQ(Restore("uv", day), R"(error:"CONFLICT The series has other data for 2026-11-07" )");
  EXPECT_EQ(Restore("uv2", day), "1 ");
  EXPECT_EQ(Run("PERSIST uv2:20261107"), Integer(1));
  Run("PERSIST uv2:pv:20261107");

  PassDays(9);
  const Contents before = ContentsOf(*server_);
  EXPECT_THAT(Restore("uv", day), testing::HasSubstr("has gone into the series' roll-ups"));
  EXPECT_THAT(Restore("uv2", DumpsOf("uv")),
              testing::MatchesRegex("(error:.CONFLICT[^:]*2026-11-07. ){3}[01] "));
  EXPECT_EQ(Ask("UV.REPORT uv all", "views"), "2");
  EXPECT_EQ(Ask("UV.REPORT uv2 all", "views"), "1");
  EXPECT_EQ(Run("EXISTS uv:20261107 uv2:all"), Integer(0));
  EXPECT_THAT(ContentsOf(*server_), testing::IsSupersetOf(before));
}

TEST_F(SeriesDumpTest, DaysOfAnotherZoneAreRefused) {
  Run("UV.ADD uv * ann");
  EXPECT_THAT(Restore("short", DumpsOf("uv")),
              testing::HasSubstr("the days of Asia/Shanghai, but \"short\" is in UTC"));
  EXPECT_EQ(Run("EXISTS short:20261107"), Integer(0));
}

TEST_F(SeriesDumpTest, DamageIsRefusedOrHarmlessEvenBehindARightChecksum) {
  Run("UV.POLICY SET uv* keep-hours 2");
  Run("UV.VISIT uv * ann page /");
  const std::string dump = DumpsOf("uv").at(0);
  const std::string body = dump.substr(0, dump.size() - 8);
  const auto restore = [&](std::string bytes) {
    rows::AppendNumber(bytes, rdb::Crc64(bytes), 8);
    const Reply reply = client_->RunWords({"UV.RESTORE", "uv2", bytes});
    if (reply.type != '-') AnswersOf(*client_, "uv2");
    Run("UV.DEL uv2 all");
    return reply.text;
  };
  EXPECT_EQ(ErrorOf("UV.RESTORE uv2 x"), "ERR invalid dump: its checksum is wrong");
  for (std::size_t at = 0; at < body.size(); ++at) {
    EXPECT_THAT(restore(body.substr(0, at)), testing::StartsWith("ERR invalid dump")) << at;
    std::string changed = body;
    changed[at] = static_cast<char>(~changed[at]);
    EXPECT_THAT(Restore("uv2", {changed + dump.substr(body.size())}),
                testing::HasSubstr("checksum"));
    restore(changed);
  }
}

TEST_F(SeriesDumpTest, EachKeyNeedsItsRight) {
  Run("UV.ADD uv * ann");
  const Words dumps = DumpsOf("uv");
  Run("UV.DEL uv all");
  Run("UV.ADD uv 2026-11-06 ann");
  Run("ACL SETUSER app on nopass +@string +auth ~uv:*");
  Run("AUTH app x");
  EXPECT_THAT(ErrorOf("UV.DUMP uv 2026-11-06"), testing::StartsWith("NOPERM"));
  EXPECT_THAT(ErrorOf("UV.SPANS other all"), testing::StartsWith("NOPERM"));
  EXPECT_THAT(Restore("uv", dumps), testing::HasSubstr("NOPERM"));
  EXPECT_EQ(Run("GET uv:20261107"), Null());
}

}  // namespace
}  // namespace footfall::test
