// What a primary's stop and restart mean for its replicas.
#include <csignal>
#include <string>
#include <vector>

#include "replication/links.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

class PrimaryRestartTest : public testing::Test {
 protected:
  void StartWith(ServerProcess& primary, std::string_view flags = "") {
    StartForSyncs(primary, flags);
    StartForSyncs(replica_, "--appendonly yes");
    FollowAndAwait(replica_, primary);
    std::vector<Words> visits;
    for (int visitor = 0; visitor < 50; ++visitor) {
      visits.push_back({"PFADD", "visitors", std::to_string(visitor)});
      visits.push_back({"INCR", "views"});
    }
    primary.Connect().Pipeline(visits);
    AwaitInStep(replica_, primary);
  }

  // More than the sockets between the two can hold.
  void WriteBehindStoppedReplica() {
    replica_.process().Signal(SIGSTOP);
    primary_.Connect().Pipeline(
        {{"SET", "padding", std::string(16 << 20, 'x')}, {"INCR", "views"}});
  }

  Reply ViewsOnReplica() { return replica_.Connect().Run("GET views"); }

  void ExpectToKeepDataUntilTold(ServerProcess& primary) {
    StartWith(primary);
    primary.Kill();
    // It counts again before the sync, so it is not empty and has the same keys.
    replica_.process().Signal(SIGSTOP);
    StartForSyncs(primary);
    primary.Connect().Pipeline({Split("PFADD visitors ann"), Split("INCR views")});
    replica_.process().Signal(SIGCONT);
    AwaitInfo(replica_, "master_link_halted", "1");
    EXPECT_THAT(InfoOf(replica_, "master_link_error"), HasSubstr("it has lost 100% of the keys"));
    EXPECT_EQ(InfoOf(replica_, "slave_priority"), "100") << "it is the one to promote";
    EXPECT_EQ(InfoOf(replica_, "master_link_down_since_seconds"), "-1");
    EXPECT_EQ(ViewsOnReplica(), Bulk("50"));

    // A replica's AOF is written in the background, so a kill could take its last changes.
    replica_.Stop();
    replica_.Start(
        {"--appendonly", "yes", "--replicaof", fmt::format("127.0.0.1 {}", primary.port())});
    replica_.AwaitOutput("this server keeps its data");
    EXPECT_EQ(ViewsOnReplica(), Bulk("50"));

    FollowAndAwait(replica_, primary);
    EXPECT_EQ(ViewsOnReplica(), Bulk("1"));
  }

  FootfallProcess replica_;
  FootfallProcess primary_;
};

TEST_F(PrimaryRestartTest, AReplicaKeepsWhatFootfallHasLost) {
  ExpectToKeepDataUntilTold(primary_);
}

TEST_F(PrimaryRestartTest, AReplicaKeepsWhatRedisHasLost) {
  RedisProcess redis;
  ExpectToKeepDataUntilTold(redis);
}

TEST_F(PrimaryRestartTest, AReplicaFollowsAPrimaryThatKeptItsData) {
  StartWith(primary_, "--appendonly yes");
  primary_.Restart();
  primary_.Connect().Run("INCR views");
  ExpectConverged(replica_, primary_);
}

TEST_F(PrimaryRestartTest, AFlushThatAReplicaMissedIsNoLoss) {
  StartWith(primary_, "--repl-backlog-size 1");
  replica_.process().Signal(SIGSTOP);
  primary_.Connect().Pipeline({Split("CLIENT KILL TYPE replica"), {"PING"}});
  AwaitInfo(primary_, "connected_slaves", "0");
  primary_.Connect().Pipeline({{"FLUSHALL"}, {"SET", "padding", std::string(100'000, 'x')}});
  replica_.process().Signal(SIGCONT);
  ExpectConverged(replica_, primary_);
  EXPECT_EQ(InfoOf(primary_, "sync_full"), "2");
}

TEST_F(PrimaryRestartTest, NorIsOneWhileTheReplicaWasStopped) {
  StartWith(primary_);
  replica_.Stop();
  primary_.Connect().Pipeline({{"FLUSHALL"}, {"INCR", "other"}});
  replica_.Start(
      {"--appendonly", "yes", "--replicaof", fmt::format("127.0.0.1 {}", primary_.port())});
  ExpectConverged(replica_, primary_);
}

TEST_F(PrimaryRestartTest, AStopWaitsForALaggingReplicaAndTakesNoWriteMeanwhile) {
  StartWith(primary_, "--shutdown-timeout 600");
  WriteBehindStoppedReplica();
  primary_.process().Signal(SIGTERM);
  AwaitInfo(primary_, "paused_reason", "shutdown_in_progress");
  Client late = primary_.Connect();
  late.Send("INCR views\r\n");
  replica_.process().Signal(SIGCONT);
  primary_.AwaitExit();
  EXPECT_EQ(late.ReadUntilClosed(), "");
  EXPECT_EQ(ViewsOnReplica(), Bulk("51"));
}

TEST_F(PrimaryRestartTest, TheWaitCanBeAbortedAndHasALimit) {
  StartWith(primary_, "--shutdown-timeout 600");
  WriteBehindStoppedReplica();
  Client stopper = primary_.Connect();
  stopper.Send("SHUTDOWN\r\n");
  AwaitInfo(primary_, "paused_reason", "shutdown_in_progress");
  Client client = primary_.Connect();
  ASSERT_EQ(client.Run("SHUTDOWN ABORT"), Ok());
  EXPECT_EQ(stopper.Read(), Err("ERR Errors trying to SHUTDOWN. Check logs."));
  EXPECT_EQ(client.Run("INCR views"), Integer(52));

  ASSERT_EQ(client.Run("CONFIG SET shutdown-timeout 1"), Ok());
  primary_.Stop();
  replica_.process().Signal(SIGCONT);
}

TEST_F(PrimaryRestartTest, ShutdownNowDoesNotWait) {
  StartWith(primary_, "--shutdown-timeout 600");
  WriteBehindStoppedReplica();
  primary_.Connect().Send("SHUTDOWN NOW\r\n");
  primary_.AwaitExit();
  replica_.process().Signal(SIGCONT);
  AwaitInfo(replica_, "master_link_status", "down");
  EXPECT_EQ(ViewsOnReplica(), Bulk("50"));
}

}  // namespace
}  // namespace footfall::test
