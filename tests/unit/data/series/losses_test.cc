// A count is never silently low: each way in which a series can lose a day, or never have had it.
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class LossTest : public SeriesTest {
 protected:
  // That many visitors who come on no other day.
  void AddVisitors(Words command, int count) {
    while (count-- > 0) command.push_back(std::to_string(++last_visitor_));
    ASSERT_NE(client_->RunWords(command).type, '-');
  }
  void WithoutPolicies() {
    for (const char* match : {"uv*", "short*", "dash*"})
      Run(fmt::format("UV.POLICY DEL {}", match));
  }
  std::string Memory() { return std::to_string(server_->services().keyspace.allocated_bytes()); }

  int last_visitor_ = 0;
};

TEST_F(LossTest, EvictionLeavesTheCountOrSaysWhatItTook) {
  std::vector<Reply> counts;
  for (int page = 0; page < 100; ++page) {
    for (int day = 1; day <= 7; ++day)
      AddVisitors({"UV.ADD", fmt::format("uv:{}", page), fmt::format("2026-11-0{}", day)},
                  200 / kThinning);
    counts.push_back(Run(fmt::format("UV.COUNT uv:{} all", page)));
  }
  Run(fmt::format("CONFIG SET maxmemory-policy volatile-ttl maxmemory {}",
                  std::stoi(Memory()) * 9 / 10));
  for (int step = 0; step < 100; ++step) Run("PING");
  Run("CONFIG SET maxmemory 0");
  ASSERT_GT(std::stoi(Info("evicted_keys")), 50);

  int whole_weeks = 0;
  for (int page = 0; page < 100; ++page) {
    EXPECT_EQ(Run(fmt::format("UV.COUNT uv:{} all", page)), counts[page]);
    const Reply week = Run(fmt::format("UV.COUNT uv:{} 7d", page));
    whole_weeks += week == counts[page] ? 1 : 0;
    EXPECT_TRUE(week == counts[page] || week.text.starts_with("EXPIRED")) << week.text;
  }
  EXPECT_LT(whole_weeks, 100);
}

TEST_F(LossTest, RollUpsAreEvictedLast) {
  for (int page = 0; page < 20; ++page)
    AddVisitors({"UV.ADD", fmt::format("uv:{}", page), "2026-10-28"}, 300);
  clock_.Advance(1h);
  for (int page = 0; page < 20; ++page)
    AddVisitors({"PFADD", fmt::format("other:{}:20261107", page)}, 2000);
  const Reply roll_ups = Run("KEYS ?v:*");
  Run(fmt::format("CONFIG SET maxmemory-policy allkeys-lru maxmemory {}",
                  std::stoi(Memory()) - 40'000));
  Run("PING");
  EXPECT_GT(std::stoi(Info("evicted_keys")), 5);
  EXPECT_EQ(Run("KEYS ?v:*").elements.size(), roll_ups.elements.size());
}

TEST_F(LossTest, DaysThatComeDueWithoutTheConfigurationStillRollUp) {
  for (int day = 1; day <= 7; ++day)
    AddVisitors({"UV.ADD", "uv", fmt::format("2026-11-0{}", day)}, 700);
  const Reply month = Run("UV.COUNT uv 2026-11");
  const auto policies = std::exchange(settings_.series, {});
  SetTime("2026-11-20 10:00");
  Restart();
  EXPECT_EQ(Ask("KEYS uv:2026110?"), "[]");
  settings_.series = policies;
  Restart();
  EXPECT_EQ(Run("UV.COUNT uv 2026-11"), month);
}

TEST_F(LossTest, AnApplicationsOwnDeadlineIsALossWithNoPolicy) {
  WithoutPolicies();
  Run("PFADD app:20261105 ann");
  Run("EXPIRE app:20261105 60");
  Run("PFADD app:20261106 bob");
  PassDays(1);
  const std::string error =
      "EXPIRED These days are no longer kept: 2026-11-05. UV.REPORT counts the rest";
  EXPECT_EQ(ErrorOf("UV.COUNT app 7d"), error);
  EXPECT_EQ(Ask("UV.REPORT app 7d", "visitors") + Ask("UV.REPORT app 7d", "high"), "1null");

  Run("PFADD app:20261105 cy");
  Restart();
  EXPECT_EQ(ErrorOf("UV.COUNT app 7d"), error);
  EXPECT_EQ(Ask("UV.DEL app 2026-11-05"), "1");
  EXPECT_EQ(Ask("UV.COUNT app 7d"), "1");
}

TEST_F(LossTest, ADayThatExpiresWhileTheServerIsDownIsALoss) {
  Run("PFADD app:20261105 ann");
  Run("EXPIRE app:20261105 60");
  Run("SAVE");
  LeaveOnlyTheSnapshot();
  clock_.Advance(1h);
  Restart();
  EXPECT_THAT(ErrorOf("UV.COUNT app 7d"), StartsWith("EXPIRED"));
  EXPECT_EQ(Ask("DBSIZE"), "0");
}

TEST_F(LossTest, KeepingLongerOrDroppingThePolicyBringsNothingBack) {
  Run("UV.ADD short * ann");
  PassDays(4);
  Run("UV.ADD short * bob");
  const std::string error = ErrorOf("UV.COUNT short 7d");
  EXPECT_THAT(error, HasSubstr(": 2026-11-07."));
  Run("UV.POLICY SET short* keep-days 90 keep-months 3");
  EXPECT_EQ(ErrorOf("UV.COUNT short 7d"), error);
  EXPECT_EQ(ErrorOf("UV.COUNT short 2026-11"), error);

  Run("UV.POLICY DEL short*");
  Run("SAVE");
  settings_.series.clear();
  LeaveOnlyTheSnapshot();
  Restart();
  EXPECT_EQ(ErrorOf("UV.COUNT short 7d"), error);
}

TEST_F(LossTest, DaysThatWereNeverBroughtAreMissingAtAnyAge) {
  SetTime("2027-01-20 10:00");
  for (int day = 24; day <= 30; ++day) AddVisitors({"PFADD", fmt::format("uv:202611{}", day)}, 1);
  EXPECT_EQ(Run("UV.REPORT uv 2026-11").elements.at(15).elements.size(), 23);
  EXPECT_EQ(Ask("UV.REPORT uv 2026-11", "expired-days"), "[]");
  EXPECT_EQ(Ask("UV.TREND uv 2026-11 MONTH"), R"([["2026-11",7,null,"partial"]])");
}

TEST_F(LossTest, DaysThatTheAofOfRedisLacksStayMissingAfterARestart) {
  disk_->Put(kManifest, "file appendonly.aof.1.incr.aof seq 1 type i\n");
  disk_->Put(kFirstIncrement, "*3\r\n$5\r\nPFADD\r\n$14\r\nshort:20261106\r\n$3\r\nann\r\n");
  Restart();
  Run("UV.ADD short * bob");
  Restart();
  EXPECT_EQ(Ask("UV.COUNT short 7d"), "2");
  EXPECT_EQ(Ask("UV.REPORT short 7d", "expired-days"), "[]");
}

TEST_F(LossTest, AMigratedDayCountsHoweverOld) {
  AddVisitors({"PFADD", "short:20200101"}, 99);
  EXPECT_EQ(Run("UV.COUNT short 2020-01-01"), Run("PFCOUNT short:20200101"));
  EXPECT_EQ(Run("UV.COUNT short all"), Run("PFCOUNT short:20200101"));
}

TEST_F(LossTest, ViewsAreNilUnlessEveryDayWithVisitorsHasThem) {
  Run("PFADD imported ann bob");
  client_->RunWords({"UV.MERGE", "uv", "2026-11-05", Run("GET imported").text});
  Run("UV.ADD uv * cy dee eve");
  EXPECT_EQ(Ask("UV.REPORT uv 7d", "views"), "null");
  EXPECT_EQ(Ask("UV.REPORT uv 2d", "views"), "3");
  PassDays(10);
  Run("UV.ADD uv 2026-11-05 late");
  EXPECT_EQ(Ask("UV.TREND uv 2026-W45 WEEK"), R"([["2026-W45",6,null,"partial"]])");
}

TEST_F(LossTest, AnApplicationsOwnWeekIsNotAddedToItsDays) {
  for (int day = 26; day <= 32; ++day) {
    const std::string end = day <= 31 ? fmt::format("202610{}", day) : "20261101";
    Run(fmt::format("PFADD app:{} {}", end, day));
    Run(fmt::format("PFADD app:week:2026W44 {}", day));
    Run(fmt::format("SET app:pv:{} 10", end));
  }
  Run("SET app:pv:week:2026W44 70");
  EXPECT_EQ(Ask("UV.TREND app last-week WEEK"), R"([["2026-W44",7,70,"ok"]])");

  // It holds the days that go, but may also have the views of those that stay.
  for (const std::string& key : Run("KEYS app*:202610??").strings()) Run("EXPIRE " + key + " 60");
  PassDays(1);
  EXPECT_EQ(Ask("UV.TREND app last-week WEEK"), R"([["2026-W44",7,null,"ok"]])");
  Run("DEL app:20261101 app:pv:20261101");
  EXPECT_EQ(Ask("UV.TREND app last-week WEEK"), R"([["2026-W44",7,70,"ok"]])");
  EXPECT_THAT(ErrorOf("UV.COUNT app 2026-10-27"), StartsWith("EXPIRED"));

  Run("EXPIRE app:week:2026W44 60");
  PassDays(1);
  Run("PFADD app:week:2026W44 late");
  EXPECT_THAT(ErrorOf("UV.COUNT app 2026-W44"), HasSubstr(": 2026-10-26..2026-11-01."));
}

TEST_F(LossTest, AMergeOfWhatIsLeftDoesNotHideALoss) {
  Run("PFADD app:20261026 ann");
  Run("PFADD app:20261027 bob");
  Run("EXPIRE app:20261026 60");
  PassDays(1);
  Run("PFMERGE app:week:2026W44 app:20261026 app:20261027");
  Restart();
  EXPECT_THAT(ErrorOf("UV.COUNT app 2026-W44"), HasSubstr(": 2026-10-26."));
}

TEST_F(LossTest, DaysThatOnlyAFoundRollUpHoldsAreExpiredForAPeriodThatCutsIt) {
  for (const char* line : {"PFADD app:month:202610 ann bob", "PFADD app:20261028 ann",
                           "PFADD new:month:202610 ann", "PFADD new:20261028 ann"})
    Run(line);
  EXPECT_EQ(Ask("UV.COUNT app 2026-10"), "2");
  EXPECT_THAT(ErrorOf("UV.COUNT app 2026-10-02..today"), HasSubstr(": 2026-10-02..2026-10-27."));
  EXPECT_EQ(Ask("UV.COUNT app 2026-10-28..today"), "1");
  EXPECT_EQ(Ask("UV.COUNT new 2026-10-02..today"), "1");
}

TEST_F(LossTest, ViewsThatRolledUpBeforeTheirDayWasDeletedAreNotGiven) {
  Run("UV.ADD uv * ann bob cy");
  Run("EXPIRE pv:20261107 60");
  clock_.Advance(1h);
  server_->ExpireKeys();
  EXPECT_EQ(Ask("UV.REPORT uv this-month", "views"), "3");
  Run("DEL uv:20261107");
  EXPECT_EQ(Ask("UV.REPORT uv this-month", "views"), "null");
  Run("UV.ADD uv * ann bob cy");
  EXPECT_EQ(Ask("UV.REPORT uv this-month", "views"), "null");
}

TEST_F(LossTest, ARollUpNeverAddsToAnApplicationsOwnCounter) {
  Run("UV.ADD uv * ann bob");
  Run("SET pv:week:2026W45 2");
  PassDays(9);
  EXPECT_EQ(Ask("MGET pv:week:2026W45 pv:month:202611"), R"(["2","2"])");
  EXPECT_EQ(Ask("UV.REPORT uv 2026-W45", "views"), "null");
  EXPECT_EQ(Ask("UV.REPORT uv 2026-11", "views"), "2");
}

TEST_F(LossTest, AMergeThatWasOnlyMadeToBeCountedIsNoLoss) {
  Run("PFADD app:20261103 ann");
  Run("PFMERGE app:month:202611 app:20261103");
  Run("EXPIRE app:month:202611 60");
  PassDays(1);
  EXPECT_EQ(Ask("UV.COUNT app this-month"), "1");
}

TEST_F(LossTest, ARebuiltDayHasOnlyItsNewViews) {
  for (const char* deletion :
       {"UV.DEL uv today", "DEL uv:20261107", "DEL uv:20261107 pv:20261107"}) {
    Run("UV.ADD uv * robot robot robot");
    Run(deletion);
    EXPECT_EQ(Ask("UV.REPORT uv today", "views"), "null") << deletion;
    Restart();
    Run("UV.ADD uv * ann bob");
    EXPECT_EQ(Ask("UV.TREND uv today DAY"), R"([["2026-11-07",2,2,"ok"]])") << deletion;
    EXPECT_THAT(ReservedKeys(), ElementsAre("0 __footfall:policies"));
  }
}

TEST_F(LossTest, ADayThatIsRenamedOverDoesNotKeepItsOldViews) {
  Run("UV.ADD uv * ann robot robot");
  Run("UV.ADD uv:new * ann");
  Run("RENAME uv:new:20261107 uv:20261107");
  EXPECT_EQ(Ask("UV.TREND uv today DAY"), R"([["2026-11-07",1,null,"ok"]])");
  Run("RENAME pv:new:20261107 pv:20261107");
  EXPECT_EQ(Ask("UV.TREND uv today DAY"), R"([["2026-11-07",1,1,"ok"]])");
}

TEST_F(LossTest, ARollUpThatIsMadeAgainDoesNotHoldWhatTheFirstHad) {
  Run("UV.ADD uv 2026-10-27 ann");
  Run("EXPIRE uv:week:2026W44 60");
  PassDays(1);
  Run("UV.ADD uv 2026-10-28 bob");
  EXPECT_THAT(ErrorOf("UV.COUNT uv 2026-W44"), HasSubstr(": 2026-10-27."));
  EXPECT_EQ(Ask("UV.COUNT uv 2026-10"), "2");
}

TEST_F(LossTest, ADayWaitsForMemoryRatherThanPassTheLimit) {
  for (int page = 0; page < 30; ++page)
    AddVisitors({"UV.ADD", fmt::format("uv:{}", page), "*"}, 2000);
  const Reply count = Run("UV.COUNT uv:29 2026-11");
  const int limit = std::stoi(Memory()) * 9 / 8;
  Run(fmt::format("CONFIG SET maxmemory {}", limit));
  PassDays(9);
  EXPECT_LT(std::stoi(Memory()), limit + 10'000);
  const std::size_t waiting = Run("KEYS uv:*:20261107").elements.size();
  EXPECT_GT(waiting, 0);
  EXPECT_LT(waiting, 30);
  EXPECT_EQ(Run("UV.COUNT uv:29 2026-11"), count);

  Run("CONFIG SET maxmemory 0");
  PassDays(1);
  EXPECT_EQ(Ask("KEYS uv:*:20261107"), "[]");
  EXPECT_EQ(Run("UV.COUNT uv:29 2026-11"), count);
}

TEST_F(LossTest, SeriesThatComeAndGoLeaveBoundedStateAndStayExpired) {
  constexpr int kPages = 1500;
  for (int page = 0; page < kPages; ++page) {
    Run(fmt::format("PFADD {{a}}:{}:20261105 ann", page));
    Run(fmt::format("EXPIRE {{a}}:{}:20261105 60", page));
  }
  PassDays(1);
  EXPECT_LT(ReservedKeys().size(), 270);
  Restart();
  for (int page = 0; page < kPages; ++page) {
    if (page % 2 == 0) Run(fmt::format("PFADD {{a}}:{}:20261108 bob", page));
    const Reply count = Run(fmt::format("UV.COUNT {{a}}:{} 7d", page));
    ASSERT_THAT(count.text, HasSubstr("2026-11-05. ")) << page;
    Run(fmt::format("UV.DEL {{a}}:{} all..yesterday", page));
    ASSERT_EQ(Ask(fmt::format("UV.COUNT {{a}}:{} 7d", page)), page % 2 == 0 ? "1" : "null") << page;
  }
}

TEST_F(LossTest, ReservedKeysAreHiddenAndCannotBeWritten) {
  Run("UV.ADD short * ann");
  PassDays(4);
  EXPECT_THAT(ReservedKeys(), ElementsAre("0 __footfall:ledger:short", "0 __footfall:policies"));
  EXPECT_EQ(Ask("KEYS *") + Ask("DBSIZE") + Ask("RANDOMKEY") + Ask("SCAN 0"), R"([]0null["0",[]])");
  for (const char* line : {"GET __footfall:policies", "DUMP __footfall:ledger:short",
                           "EVAL \"return redis.call('get', '__footfall:policies')\" 0"}) {
    EXPECT_EQ(Run(line), Null()) << line;
  }
  Run("SET k v");
  for (const char* line :
       {"SET __footfall:policies x", "DEL k __footfall:ledger:short", "RENAME k __footfall:new",
        "PFADD __footfall:x a", "UV.ADD __footfall:x * a", "UV.ADD __footfall * a",
        "EVAL \"return redis.call('del', '__footfall:policies')\" 0"}) {
    EXPECT_THAT(ErrorOf(line), HasSubstr("reserved")) << line;
  }
}

TEST_F(LossTest, WithNoPolicyOrLossThereIsNoReservedKey) {
  settings_.series.clear();
  server_.reset();
  disk_ = std::make_unique<SimulatedFileSystem>();
  disk_->Put("d/other", "");
  Restart();
  for (const char* line : {"UV.ADD a * ann", "PFADD b:20261107 ann", "SET hits:20261107 1 EX 1",
                           "DEL b:20261107", "UV.RENAME a c"})
    Run(line);
  PassDays(1);
  EXPECT_THAT(ReservedKeys(), IsEmpty());
}

TEST_F(LossTest, LossesBelongToTheirDatabaseAndPoliciesToNone) {
  Run("UV.ADD short * ann");
  PassDays(4);
  Run("SWAPDB 0 2");
  Restart();
  EXPECT_THAT(ReservedKeys(), ElementsAre("0 __footfall:policies", "2 __footfall:ledger:short"));
  EXPECT_EQ(Ask("UV.COUNT short 7d"), "null");
  Run("SELECT 2");
  EXPECT_THAT(ErrorOf("UV.COUNT short 7d"), StartsWith("EXPIRED"));
  Run("FLUSHDB");
  EXPECT_EQ(Ask("UV.COUNT short 7d"), "null");

  settings_.series.clear();
  for (const char* flush : {"FLUSHALL", "FLUSHDB"}) {
    Run(flush);
    Restart();
    EXPECT_EQ(Ask("UV.INFO short", "keep-days"), "2");
  }
}

}  // namespace
}  // namespace footfall::test
