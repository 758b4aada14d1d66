#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

// Two visitors and three views on 7 November, whose keys expire as the 15th begins.
class RollUpTest : public SeriesTest {
 protected:
  void SetUp() override {
    Restart();
    Run("UV.ADD uv * ann bob ann");
  }

  void PassTheDeadline() { SetTime("2026-11-15 00:01"); }

  void ExpectRolledUp() {
    for (const char* end : {"week:2026W45", "month:202611", "all"}) {
      EXPECT_EQ(Ask(fmt::format("PFCOUNT uv:{}", end)), "2") << end;
      EXPECT_EQ(Ask(fmt::format("GET pv:{}", end)), R"("3")") << end;
    }
    EXPECT_EQ(Ask("DBSIZE"), "6");
  }
};

TEST_F(RollUpTest, ADayThatNobodyAsksForRollsUpInOneRecord) {
  PassTheDeadline();
  server_->ExpireKeys();
  EXPECT_EQ(Ask("DBSIZE"), "6");
  ExpectRolledUp();
  EXPECT_EQ(DeadlineOf("uv:week:2026W45"), "2026-12-07 00:00");
  EXPECT_EQ(DeadlineOf("pv:month:202611"), "2027-03-01 00:00");

  // Wherever the log is cut, each visitor and view is there once.
  Run("SET last 1");
  const std::string log = disk_->Content(kFirstIncrement);
  for (std::size_t size = log.rfind("MULTI", log.find("PFMERGE")) - 40; size < log.size();
       size += 23) {
    server_.reset();
    disk_->Put(kFirstIncrement, log.substr(0, size));
    Restart();
    if (Ask("DBSIZE") == "0") continue;
    EXPECT_EQ(Ask("UV.TREND uv 2026-11 MONTH"), R"([["2026-11",2,3,"partial"]])") << size;
  }
}

TEST_F(RollUpTest, ARollUpIsUpToDateBeforeItsDayHasBeenRemoved) {
  PassTheDeadline();
  ExpectRolledUp();
}

TEST_F(RollUpTest, ACommandMayNameADayAndItsRollUps) {
  SetTime("2026-11-25 00:01");
  EXPECT_EQ(Run("PFMERGE uv:all pv:none uv:20261107"), Ok());
  ExpectRolledUp();
}

TEST_F(RollUpTest, RandomKeyAndEvictionRollUpTheExpiredDaysThatTheyMeet) {
  PassTheDeadline();
  EXPECT_NE(Run("RANDOMKEY"), Null());
  ExpectRolledUp();

  Run("FLUSHALL");
  Run("UV.ADD uv * ann bob ann");
  SetTime("2026-11-30 00:01");
  Run("CONFIG SET maxmemory-policy volatile-ttl maxmemory 1");
  Run("PING");
  Run("CONFIG SET maxmemory 0");
  EXPECT_EQ(Ask("PFCOUNT uv:all"), "2");
  EXPECT_EQ(Ask("GET pv:all"), R"("3")");
}

TEST_F(RollUpTest, AWatchOnARollUpTripsWhenADayIsDue) {
  Run("WATCH uv:month:202611");
  Run("MULTI");
  Run("DEL uv:month:202611");
  PassTheDeadline();
  EXPECT_EQ(Run("EXEC"), Null());
  ExpectRolledUp();
}

TEST_F(RollUpTest, ViewsThatAnApplicationCountedGoWithTheirDay) {
  Run("FLUSHALL");
  Run("PFADD uv:2026-11-07 ann bob");
  Run("INCRBY pv:2026-11-07 3");
  PassTheDeadline();
  ExpectRolledUp();
}

TEST_F(RollUpTest, ADeadlineThatPassesWhileTheServerIsDownLosesNothing) {
  Run("SAVE");
  for (const bool appendonly : {true, true, false}) {
    if (!appendonly) LeaveOnlyTheSnapshot();
    SetTime("2026-11-25 00:00");
    Restart();
    EXPECT_EQ(Ask("DBSIZE"), "6");
    ExpectRolledUp();
  }
}

TEST_F(RollUpTest, ARewriteBetweenTheDeadlineAndTheRemovalLosesNothing) {
  PassTheDeadline();
  Rewrite();
  server_->ExpireKeys();
  Run("SET last 1 PXAT 1");
  Restart();
  ExpectRolledUp();
}

TEST_F(RollUpTest, OnlyTheRollUpsThatAreStillKeptAreMade) {
  SetTime("2026-12-07 00:00");
  server_->ExpireKeys();
  EXPECT_EQ(Ask("EXISTS uv:week:2026W45 pv:week:2026W45"), "0");
  EXPECT_EQ(Ask("DBSIZE"), "4");
}

TEST_F(RollUpTest, ADayThatIsRemovedOnPurposeDoesNotRollUp) {
  Run("DEL uv:20261107");
  Run("EXPIRE pv:20261107 -1");
  Run("SET uv:20261106 'no sketch' EX 1");
  PassTheDeadline();
  server_->ExpireKeys();
  EXPECT_EQ(Ask("DBSIZE"), "0");
}

TEST_F(RollUpTest, ADayStaysIfARollUpHoldsSomethingElse) {
  Run("MSET uv:all text pv:month:202611 text");
  PassTheDeadline();
  server_->ExpireKeys();
  Run("DEL uv:all pv:month:202611");
  Restart();
  EXPECT_EQ(DeadlineOf("uv:20261107"), "never");
  EXPECT_EQ(Ask("EXISTS uv:week:2026W45 uv:month:202611"), "0");
  EXPECT_EQ(Ask("UV.TREND uv 2026-11 MONTH"), R"([["2026-11",2,3,"partial"]])");
}

TEST_F(RollUpTest, ViewsFindTheirSeriesWhenItHasNoUvInItsName) {
  UsePolicies({"shop keep-days 7 all-time yes count-views yes",
               "shop:* keep-days 7 keep-months 3 count-views yes"});
  for (const char* first_to_go : {"shop:20261107", "shop:pv:20261107"}) {
    SetTime("2026-11-07 10:00");
    Restart();
    Run("FLUSHALL");
    Run("UV.ADD shop * ann bob");
    SetTime("2026-11-16 00:00");
    Run(fmt::format("EXISTS {}", first_to_go));
    server_->ExpireKeys();
    EXPECT_EQ(Ask("GET shop:pv:all"), R"("2")") << first_to_go;
    EXPECT_EQ(Ask("DBSIZE"), "2") << first_to_go;
  }
}

TEST_F(RollUpTest, OneDayNeverSetsOffAChainOfOthers) {
  for (const char* series : {"uvx", "uvx:pv", "uvx:pv:pv"})
    Run(fmt::format("PFADD {}:20261107 ann", series));
  PassTheDeadline();
  Run("EXISTS uvx:20261107");
  EXPECT_EQ(Info("expired_keys"), "1");
}

TEST_F(RollUpTest, EachDatabaseHasItsOwnRollUps) {
  Run("SWAPDB 0 3");
  PassTheDeadline();
  server_->ExpireKeys();
  Run("SELECT 3");
  Run("SET last 1 PXAT 1");
  Restart();
  EXPECT_EQ(Ask("DBSIZE"), "0");
  Run("SELECT 3");
  ExpectRolledUp();
}

}  // namespace
}  // namespace footfall::test
