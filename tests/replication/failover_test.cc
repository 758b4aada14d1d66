// The command FAILOVER. Failovers by Sentinel are in tests/cluster.
#include <csignal>
#include <string>

#include "integration/harness/counting_writer.h"
#include "replication/links.h"

namespace footfall::test {
namespace {

using testing::StartsWith;

class FailoverCommandTest : public testing::Test {
 protected:
  void StartWith(ServerProcess& replica, std::string_view replica_flags = "") {
    StartForSyncs(primary_);
    StartForSyncs(replica, replica_flags);
    FollowAndAwait(replica, primary_);
  }

  Reply Run(std::string_view line) { return primary_.Connect().Run(line); }

  void ExpectSwapWithoutLoss(ServerProcess& replica) {
    StartWith(replica);
    CountingWriter writer(primary_.Connect());
    ASSERT_EQ(Run("FAILOVER"), Ok());
    const std::int64_t acknowledged = writer.AwaitEnd();
    EXPECT_EQ(replica.Connect().Run("INCR views"), Integer(acknowledged + 1));
    ExpectConverged(primary_, replica);
    EXPECT_EQ(InfoOf(replica, "sync_full"), "0");
    EXPECT_EQ(InfoOf(primary_, "master_failover_state"), "no-failover");
  }

  FootfallProcess primary_;
  FootfallProcess replica_;
};

TEST_F(FailoverCommandTest, FootfallTakesOverWithEveryWrite) { ExpectSwapWithoutLoss(replica_); }

TEST_F(FailoverCommandTest, RedisTakesOverWithEveryWrite) {
  RedisProcess redis;
  ExpectSwapWithoutLoss(redis);
}

TEST_F(FailoverCommandTest, BothServersTellStackExchangeRedisToLookAgain) {
  StartWith(replica_);
  Client subscribers[] = {primary_.Connect(), replica_.Connect()};
  for (Client& each : subscribers) each.Run("SUBSCRIBE __Booksleeve_MasterChanged");
  ASSERT_EQ(Run("FAILOVER"), Ok());
  for (Client& each : subscribers) {
    for (int notice = 0; notice < 2; ++notice) {
      EXPECT_EQ(each.Read().strings(), Words({"message", "__Booksleeve_MasterChanged", "*"}));
    }
  }
}

TEST_F(FailoverCommandTest, ItWaitsForALaggingReplicaUntilItIsAbortedOrTimesOut) {
  StartWith(replica_);
  replica_.process().Signal(SIGSTOP);
  ASSERT_EQ(Run("FAILOVER TIMEOUT 50"), Ok());
  EXPECT_EQ(Run("INCR views"), Integer(1));

  ASSERT_EQ(Run("FAILOVER"), Ok());
  EXPECT_EQ(InfoOf(primary_, "master_failover_state"), "waiting-for-sync");
  EXPECT_EQ(Run("FAILOVER"), Err("ERR FAILOVER already in progress."));
  EXPECT_EQ(Run("REPLICAOF NO ONE"), Err("ERR REPLICAOF not allowed while failing over."));
  ASSERT_EQ(Run("FAILOVER ABORT"), Ok());
  EXPECT_EQ(Run("INCR views"), Integer(2));

  ASSERT_EQ(Run(fmt::format("FAILOVER TO 127.0.0.1 {} FORCE TIMEOUT 1", replica_.port())), Ok());
  AwaitInfo(primary_, "master_failover_state", "failover-in-progress");
  ASSERT_EQ(Run("FAILOVER ABORT"), Ok());
  EXPECT_EQ(Run("INCR views"), Integer(3));
  replica_.process().Signal(SIGCONT);
  ExpectConverged(replica_, primary_);
}

TEST_F(FailoverCommandTest, AWriteThatComesLateWaitsForTheOutcomeToo) {
  StartWith(replica_);
  replica_.process().Signal(SIGSTOP);
  ASSERT_EQ(Run(fmt::format("FAILOVER TO 127.0.0.1 {} FORCE TIMEOUT 1", replica_.port())), Ok());
  AwaitInfo(primary_, "master_failover_state", "failover-in-progress");
  Client late = primary_.Connect();
  late.Send(Encode({"INCR", "views"}));
  WaitUntil("the write waits",
            [&] { return Run("CLIENT LIST").text.find("cmd=incr") != std::string::npos; });
  ASSERT_EQ(Run("FAILOVER ABORT"), Ok());
  EXPECT_EQ(late.Read(), Integer(1));
  replica_.process().Signal(SIGCONT);
}

TEST_F(FailoverCommandTest, ThePrimaryStaysIfTheReplicaWillNotLead) {
  StartWith(replica_, "--user 'default on nopass ~* +@all -psync'");
  ASSERT_EQ(Run("FAILOVER"), Ok());
  AwaitInfo(primary_, "master_failover_state", "no-failover");
  EXPECT_EQ(Run("INCR views"), Integer(1));
  ExpectConverged(replica_, primary_);
}

TEST_F(FailoverCommandTest, APlanThatCannotWorkIsRefused) {
  StartWith(replica_);
  for (const char* line : {"FAILOVER ABORT", "FAILOVER TO 127.0.0.1 1", "FAILOVER TO 127.0.0.1",
                           "FAILOVER TIMEOUT 0", "FAILOVER TIMEOUT 5 FORCE", "FAILOVER NOW"}) {
    EXPECT_THAT(Run(line).text, StartsWith("ERR")) << line;
  }
  EXPECT_EQ(replica_.Connect().Run("FAILOVER"),
            Err("ERR FAILOVER is not valid when server is a replica."));
  EXPECT_EQ(InfoOf(primary_, "paused_actions"), "none");
}

}  // namespace
}  // namespace footfall::test
