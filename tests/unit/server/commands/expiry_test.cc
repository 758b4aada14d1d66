#include "data/keyspace/clock_guard.h"
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

class ExpireTest : public CommandTest {
 protected:
  // The TTL that `command` leaves on a key that had 100 seconds.
  std::int64_t TtlAfter(std::string_view command) {
    Run("SET k 5 EX 100");
    EXPECT_NE(Run(command).type, '-') << command;
    return Run("TTL k").integer();
  }
};

TEST_F(ExpireTest, AKeyLivesThroughItsLastMillisecond) {
  Run("PFADD uv ann");
  Run("PEXPIRE uv 1500");
  clock().Advance(1500ms);
  EXPECT_EQ(Run("PTTL uv"), Integer(0));
  clock().Advance(1ms);
  EXPECT_EQ(Run("PTTL uv"), Integer(-2));
}

TEST_F(ExpireTest, NoTimeToLiveRemovesADayEvenAfterTheClockHasJumped) {
  keyspace::ClockGuard guard(services().keyspace, clock());
  clock().Jump(60 * 24h);
  guard.Check();
  for (const char* command :
       {"EXPIRE s:20261229 0", "EXPIRE s:20261229 -1", "PEXPIRE s:20261229 0"}) {
    Run("PFADD s:20261229 ann");
    EXPECT_EQ(Run(command), Integer(1)) << command;
    EXPECT_EQ(Run("EXISTS s:20261229"), Integer(0)) << command;
  }
}

TEST_F(ExpireTest, AnExpiredKeyIsMissingToEveryCommand) {
  const std::pair<const char*, Reply> cases[] = {
      {"PFCOUNT k", Integer(0)},    {"PFCOUNT k k", Integer(0)},
      {"PFADD k ann", Integer(1)},  {"INCR k", Integer(1)},
      {"DEL k", Integer(0)},        {"PERSIST k", Integer(0)},
      {"EXPIRE k 9", Integer(0)},   {"SETNX k v", Integer(1)},
      {"KEYS *", Array({})},        {"RANDOMKEY", Null()},
      {"COPY k other", Integer(0)}, {"RENAME k other", Err("ERR no such key")},
  };
  for (const auto& [command, reply] : cases) {
    Run("DEL k");
    Run("PFADD k ann");
    Run("EXPIRE k 1");
    clock().Advance(2s);
    EXPECT_EQ(Run(command), reply) << command;
    EXPECT_LT(Run("TTL k").integer(), 0) << command;
  }
}

TEST_F(ExpireTest, ChangesInPlaceKeepTheDeadline) {
  for (const char* command : {"INCR k", "INCRBYFLOAT k 1.5", "APPEND k x", "SETRANGE k 0 x",
                              "SET k v KEEPTTL", "SET k v NX", "GETEX k", "RENAME k k"}) {
    EXPECT_EQ(TtlAfter(command), 100) << command;
  }
}

TEST_F(ExpireTest, ReplacingTheValueDropsTheDeadline) {
  for (const char* command :
       {"SET k v", "GETSET k v", "MSET k v", "GETEX k PERSIST", "PERSIST k"}) {
    EXPECT_EQ(TtlAfter(command), -1) << command;
  }
}

TEST_F(ExpireTest, EveryWayToSayATimeAgrees) {
  for (const char* command :
       {"EXPIRE k 7", "PEXPIRE k 7000", "EXPIREAT k 1800000007", "PEXPIREAT k 1800000007000",
        "SETEX k 7 v", "PSETEX k 7000 v", "SET k v EXAT 1800000007", "SET k v PXAT 1800000007000",
        "GETEX k EX 7", "GETEX k PX 7000", "GETEX k EXAT 1800000007"}) {
    EXPECT_EQ(TtlAfter(command), 7) << command;
  }
}

TEST_F(ExpireTest, ATimeThatHasPassedDeletesTheKey) {
  for (const char* command :
       {"EXPIRE k 0", "PEXPIREAT k -1", "EXPIRE k -5 LT", "SET k v PXAT 1", "GETEX k EXAT 1"}) {
    EXPECT_EQ(TtlAfter(command), -2) << command;
  }
}

TEST_F(ExpireTest, ConditionsCompareWithTheOldDeadline) {
  EXPECT_EQ(TtlAfter("EXPIRE k 50 NX"), 100);
  EXPECT_EQ(TtlAfter("EXPIRE k 50 XX"), 50);
  EXPECT_EQ(TtlAfter("EXPIRE k 50 GT"), 100);
  EXPECT_EQ(TtlAfter("EXPIRE k 150 gt xx"), 150);
  EXPECT_EQ(TtlAfter("EXPIRE k 150 LT"), 100);

  Run("SET k v");
  EXPECT_EQ(Run("EXPIRE k 50 GT"), Integer(0));
  EXPECT_EQ(Run("EXPIRE k 50 LT XX"), Integer(0));
  EXPECT_EQ(Run("EXPIRE k 50 LT"), Integer(1));
}

TEST_F(ExpireTest, BadArgumentsLeaveTheDeadlineAlone) {
  Run("SET k v EX 100");
  EXPECT_EQ(Run("EXPIRE k 5 NX GT"),
            Err("ERR NX and XX, GT or LT options at the same time are not compatible"));
  EXPECT_EQ(Run("EXPIRE k 5 LT GT"),
            Err("ERR GT and LT options at the same time are not compatible"));
  EXPECT_EQ(Run("EXPIRE k 5 SOON"), Err("ERR Unsupported option SOON"));
  EXPECT_EQ(Run("EXPIRE k 1.5"), kNotAnInteger);
  EXPECT_EQ(Run("EXPIRE k -9223372036854776"), Err("ERR invalid expire time in 'expire' command"));
  EXPECT_EQ(Run("TTL k"), Integer(100));
}

TEST_F(ExpireTest, SecondsAreRoundedToTheNearest) {
  EXPECT_EQ(TtlAfter("PEXPIRE k 90499"), 90);
  EXPECT_EQ(TtlAfter("PEXPIRE k 90500"), 91);
  EXPECT_EQ(Run("EXPIRETIME k"), Integer(1'800'000'091));
  Run("PEXPIREAT k 9223372036854775807");
  EXPECT_EQ(Run("PEXPIRETIME k"), Integer(INT64_MAX));
  EXPECT_EQ(Run("EXPIRETIME k"), Integer(INT64_MAX / 1000 + 1));
}

}  // namespace
}  // namespace footfall::test
