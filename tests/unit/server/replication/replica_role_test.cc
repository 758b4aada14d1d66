// How a replica treats its clients. No link runs here, so it is always down.
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

class ReplicaRoleTest : public CommandTest {
 protected:
  ReplicaRoleTest() {
    Run("PFADD uv ann");
    Run("SET brief 1 EX 1");
    EXPECT_EQ(Run("REPLICAOF db 7000"), Ok());
  }

  const std::string read_only_ = "READONLY You can't write against a read only replica.";
};

TEST_F(ReplicaRoleTest, SaysWhatItIs) {
  EXPECT_EQ(Run("ROLE"),
            Array({Bulk("slave"), Bulk("db"), Integer(7000), Bulk("connect"), Integer(-1)}));
  EXPECT_EQ(Run("HELLO").elements.at(11), Bulk("replica"));
  EXPECT_EQ(Info("master_link_down_since_seconds"), "-1");
  EXPECT_EQ(Run("CONFIG GET replicaof").strings().at(1), "db 7000");
  EXPECT_EQ(Run("SLAVEOF db 7000"), Simple("OK Already connected to specified master"));
  EXPECT_THAT(Run("SYNC").text, testing::StartsWith("NOMASTERLINK"));
}

TEST_F(ReplicaRoleTest, ReadsButDoesNotWrite) {
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(1));
  EXPECT_EQ(Run("EVAL \"return redis.call('pfcount', 'uv')\" 0"), Integer(1));
  for (const char* line : {"PFADD uv bob", "UV.ADD uv * bob", "FLUSHALL", "GETEX uv PERSIST",
                           "EVAL \"return redis.call('del', 'uv')\" 0"}) {
    EXPECT_THAT(Run(line).text, testing::StartsWith(read_only_)) << line;
  }
}

TEST_F(ReplicaRoleTest, ATransactionThatWasQueuedOnAPrimaryIsDiscarded) {
  Run("REPLICAOF NO ONE");
  Run("MULTI");
  Run("INCR pv");
  Connect().Run("REPLICAOF db 7000");
  EXPECT_EQ(Run("EXEC"), Err("EXECABORT Transaction discarded because of: " + read_only_));
}

TEST_F(ReplicaRoleTest, HidesWhatHasExpiredAndRemovesNothingUntilItIsPromoted) {
  Run("CONFIG SET maxmemory 1 maxmemory-policy allkeys-random");
  clock().Advance(5s);
  ExpireKeys();
  EXPECT_EQ(Run("GET brief"), Null());
  EXPECT_EQ(Run("RANDOMKEY"), Bulk("uv"));
  EXPECT_EQ(Run("DBSIZE"), Integer(2));

  Run("CONFIG SET maxmemory 0");
  Run("REPLICAOF NO ONE");
  ExpireKeys();
  EXPECT_EQ(Run("DBSIZE"), Integer(1));
}

TEST_F(ReplicaRoleTest, MayRefuseStaleReads) {
  Run("CONFIG SET replica-serve-stale-data no");
  for (const char* line :
       {"PFCOUNT uv", "UV.COUNT uv today", "PING", "EVAL 'return 1' 0",
        R"x(EVAL "#!lua flags=allow-stale,no-writes\nreturn redis.call('get', 'a')" 0)x"}) {
    EXPECT_THAT(Run(line).text, testing::StartsWith("MASTERDOWN")) << line;
  }
  EXPECT_EQ(Run(R"(EVAL "#!lua flags=allow-stale,no-writes\nreturn 1" 0)"), Integer(1));
  EXPECT_EQ(Info("role"), "slave");
}

}  // namespace
}  // namespace footfall::test
