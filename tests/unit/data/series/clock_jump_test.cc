// A wall clock that is set, while no time passes.
#include <memory>
#include <optional>
#include <sstream>

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "data/keyspace/clock_guard.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

constexpr auto kFarAhead = 800 * 24h;

// The series `uv` has a day in October's roll-ups, and today's key. `short` has only today's.
class ClockJumpTest : public SeriesTest {
 protected:
  void SetUp() override {
    SetTime("2026-10-20 10:00");
    Restart();
    Run("UV.ADD uv * ann bob");
    PassDays(18);
    Run("UV.ADD uv * cy");
    Run("UV.ADD short * di");
    StartGuard();
    before_ = ContentsOf(*server_);
  }

  void StartGuard() { guard_.emplace(server_->services().keyspace, clock_); }

  // A round of the housekeeper. Gives what the guard said.
  std::string Tend() {
    std::ostringstream said;
    const std::shared_ptr<spdlog::logger> usual = spdlog::default_logger();
    spdlog::set_default_logger(std::make_shared<spdlog::logger>(
        "guard", std::make_shared<spdlog::sinks::ostream_sink_mt>(said)));
    guard_.value().Check();
    spdlog::set_default_logger(usual);
    server_->ExpireKeys();
    return said.str();
  }
  std::string TendAfter(std::chrono::nanoseconds time) {
    clock_.Advance(time);
    return Tend();
  }

  std::optional<keyspace::ClockGuard> guard_;
  Contents before_;
};

TEST_F(ClockJumpTest, ABriefJumpIsReportedAndChangesNothing) {
  const std::string log = disk_->Content(kFirstIncrement);
  clock_.Jump(kFarAhead);
  EXPECT_THAT(Tend(), HasSubstr("jumped 800.0 days ahead"));
  EXPECT_EQ(TendAfter(59min), "");
  clock_.Jump(-kFarAhead);
  EXPECT_THAT(Tend(), HasSubstr("set back"));
  TendAfter(2h);
  EXPECT_EQ(ContentsOf(*server_), before_);
  EXPECT_EQ(disk_->Content(kFirstIncrement), log);  // And so nothing has gone to a replica.
}

TEST_F(ClockJumpTest, CommandsRemoveNothingEvenBeforeTheGuardHasSeenTheJump) {
  clock_.Jump(kFarAhead);
  EXPECT_EQ(Ask("PFCOUNT uv:month:202610 uv:20261107"), "3");
  EXPECT_EQ(Ask("PFCOUNT uv:all"), "2");
  EXPECT_EQ(Ask("TTL uv:20261107"), "0");
  EXPECT_EQ(Ask("KEYS short:2*"), R"(["short:20261107"])");
  for (const char* line : {"WATCH uv:20261107", "RANDOMKEY", "GET pv:20261107",
                           "UV.POLICY APPLY uv*", "UV.POLICY APPLY short*"}) {
    EXPECT_NE(Run(line).type, '-') << line;
  }
  EXPECT_EQ(ContentsOf(*server_), before_);
}

TEST_F(ClockJumpTest, ClientsWhoseClocksAreRightKeepWritingToTheirDays) {
  const std::string deadline_ms = Ask("PEXPIRETIME uv:20261107");
  clock_.Jump(kFarAhead);
  Tend();
  for (const std::string& line :
       Words{"UV.ADD uv 2026-11-07 ed", "UV.ADD short 2026-11-06 ed", "PFADD uv:20261106 flo",
             "PEXPIREAT uv:20261107 " + deadline_ms, "RENAME uv:20261107 uv:2026-11-07",
             "INCR pv:20261107", "SET pv:20261106 1 PXAT " + deadline_ms}) {
    EXPECT_NE(Run(line).type, '-') << line;
  }
  clock_.Jump(-kFarAhead);
  Tend();
  EXPECT_EQ(Ask("UV.COUNT uv 2d"), "3");
  EXPECT_EQ(Ask("MGET pv:20261106 pv:20261107"), R"(["1","3"])");
  EXPECT_EQ(Ask("UV.COUNT short 2d"), "2");
  EXPECT_EQ(DeadlineOf("uv:20261106"), "2026-11-14 00:00");
}

TEST_F(ClockJumpTest, ALongerPolicyStillExtendsDeadlines) {
  clock_.Jump(kFarAhead);
  Run("UV.POLICY SET uv* keep-days 10");
  EXPECT_EQ(DeadlineOf("uv:20261107"), "2026-11-18 00:00");
}

TEST_F(ClockJumpTest, TheNewTimeCountsOnceItHasLastedAnHourSinceItsLastStep) {
  clock_.Jump(kFarAhead);
  Tend();
  TendAfter(40min);
  clock_.Jump(kFarAhead);
  Tend();
  TendAfter(59min);
  EXPECT_EQ(ContentsOf(*server_), before_);
  EXPECT_THAT(TendAfter(1min), HasSubstr("for an hour"));
  EXPECT_EQ(Ask("DBSIZE"), "2");
  EXPECT_EQ(Ask("UV.COUNT uv all"), "3");
}

TEST_F(ClockJumpTest, SmallerStepsAddUp) {
  for (int step = 0; step < 100; ++step) {
    clock_.Jump(20h);
    EXPECT_EQ(TendAfter(1min).empty(), step != 1) << step;
  }
  EXPECT_EQ(ContentsOf(*server_), before_);
}

TEST_F(ClockJumpTest, TimeThatReallyPassesNeedsNoWait) {
  EXPECT_EQ(TendAfter(kFarAhead), "");
  EXPECT_EQ(Ask("DBSIZE"), "2");
}

TEST_F(ClockJumpTest, PuttingRightAClockThatWasBrieflyBehindIsNoJump) {
  clock_.Jump(-kFarAhead);
  EXPECT_EQ(Tend(), "");
  clock_.Jump(kFarAhead);
  EXPECT_EQ(Tend(), "");
}

TEST_F(ClockJumpTest, WhatIsReallyDueStillRollsUpAndOtherKeysFollowTheClock) {
  Run("EXPIRE uv:20261107 60");
  Run("SET session v EX 86400");
  clock_.Jump(kFarAhead);
  TendAfter(2min);
  EXPECT_EQ(Ask("EXISTS session uv:20261107"), "0");
  EXPECT_EQ(Ask("PFCOUNT uv:month:202611"), "1");
}

TEST_F(ClockJumpTest, EvictionStillSparesRollUps) {
  for (int i = 0; i < 20; ++i) Run(fmt::format("SETRANGE filler{} 100000 x", i));
  clock_.Jump(kFarAhead);
  Run("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1mb");
  EXPECT_NE(Info("evicted_keys"), "0");
  EXPECT_EQ(Ask("PFCOUNT uv:month:202610"), "2");
}

TEST_F(ClockJumpTest, AStartFarPastTheDataWaitsAnHourToo) {
  clock_.Jump(kFarAhead);
  Restart();
  StartGuard();
  TendAfter(59min);
  EXPECT_EQ(ContentsOf(*server_), before_);
  TendAfter(1min);
  EXPECT_EQ(Ask("DBSIZE"), "2");
}

TEST_F(ClockJumpTest, AKeyThatWasJustUsedIsNotIdleAfterAStepBack) {
  clock_.Jump(-1h);
  EXPECT_EQ(Ask("OBJECT IDLETIME uv:20261107"), "0");
}

}  // namespace
}  // namespace footfall::test
