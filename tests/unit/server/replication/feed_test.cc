// A primary on a fake clock, and a client that plays its replica.
#include <thread>

#include <spdlog/spdlog.h>

#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class FeedTest : public CommandTest {
 protected:
  FeedTest() : CommandTest({.repl_diskless_sync_delay = 0}) {
    spdlog::set_level(spdlog::level::off);
  }

  // What its connection would send now.
  static std::string Drain(TestClient& replica) {
    sessions::Session& session = replica.session();
    std::string bytes;
    for (bool more = true; more; session.reply.Clear()) {
      more = session.replica->Refill(session);
      bytes += session.reply.buffer().view();
    }
    return bytes;
  }

  void Acknowledge(TestClient& replica) {
    Drain(replica);
    replica.Send({"REPLCONF", "ACK", Info("master_repl_offset")});
  }

  TestClient& AttachReplica() {
    TestClient& replica = Connect();
    replica.Run("REPLCONF listening-port 7001 capa eof capa psync2");
    replica.Send({"PSYNC", "?", "-1"});
    while (Info("slave0").find("online") == std::string::npos) {
      services().replication.Tick();
      Acknowledge(replica);
      std::this_thread::yield();
    }
    Drain(replica);  // The snapshot may have ended just after the last look.
    return replica;
  }

  void Pass(std::chrono::milliseconds time) {
    clock().Advance(time);
    services().replication.Tick();
  }

  static bool WasDropped(TestClient& replica) {
    replica.Receive();
    return replica.closed();
  }
};

TEST_F(FeedTest, AStepOfTheWallClockDropsNoReplicaAndEndsNoWait) {
  TestClient& replica = AttachReplica();
  Run("INCR pv");
  TestClient& waiter = Connect();
  waiter.Execute(Split("WAIT 1 5000"));
  clock().Jump(24h);
  Pass(1s);
  EXPECT_FALSE(WasDropped(replica));
  Acknowledge(replica);
  EXPECT_EQ(waiter.Receive(), std::vector{Integer(1)});

  clock().Jump(-48h);
  Pass(61s);
  EXPECT_TRUE(WasDropped(replica));
}

TEST_F(FeedTest, AFullSyncWaitsForMoreReplicasAndKeepsThemAlive) {
  Configure("repl-diskless-sync-delay", "5");
  Pass(0s);
  TestClient& replica = Connect();
  replica.Send({"PSYNC", "?", "-1"});
  Pass(4s);
  EXPECT_EQ(Drain(replica), "\n");
  EXPECT_THAT(Info("slave0"), HasSubstr("state=wait_bgsave"));

  Pass(1s);
  while (Info("slave0").find("online") == std::string::npos) std::this_thread::yield();
  client().Execute(Split("WAIT 1 1"));
  Pass(1ms);
  EXPECT_EQ(client().Receive(), std::vector{Integer(0)});  // It has not said that it has the data.
  Run("INCR pv");
  const std::string bytes = Drain(replica);
  const std::size_t dollar = bytes.find('$');
  const std::size_t start = bytes.find("REDIS0009");
  EXPECT_THAT(bytes, StartsWith("\n+FULLRESYNC " + Info("master_replid") + " 0\r\n$"));
  EXPECT_THAT(bytes.substr(start + std::stoul(bytes.substr(dollar + 1))),
              StartsWith("*3\r\n$8\r\nREPLCONF"));
}

TEST_F(FeedTest, InfoAndRoleListAReplica) {
  TestClient& replica = AttachReplica();
  Run("INCR pv");
  Acknowledge(replica);
  Pass(3s);
  EXPECT_EQ(Info("slave0"), "ip=127.0.0.1,port=7001,state=online,offset=45,lag=3");
  EXPECT_EQ(Run("ROLE"), Array({Bulk("master"), Integer(45),
                                Array({Array({Bulk("127.0.0.1"), Bulk("7001"), Bulk("45")})})}));
  EXPECT_THAT(Run("CLIENT LIST TYPE slave").text, HasSubstr("flags=S"));
  EXPECT_EQ(Info("connected_clients"), "1");
}

TEST_F(FeedTest, AReplicaIsPingedAndDroppedIfItFallsSilent) {
  TestClient& replica = AttachReplica();
  Pass(9s);
  EXPECT_EQ(Drain(replica), "");
  Pass(1s);
  EXPECT_EQ(Drain(replica), "*1\r\n$4\r\nPING\r\n");
  Pass(50s);
  EXPECT_FALSE(WasDropped(replica));
  Pass(1s);
  EXPECT_TRUE(WasDropped(replica));
}

TEST_F(FeedTest, TheSoftLimitTakesItsTimeAndTheBacklogThenShrinks) {
  Configure("client-output-buffer-limit", "replica 0 100kb 5");
  Configure("repl-backlog-size", "1kb");
  TestClient& replica = AttachReplica();
  RunWords({"SET", "large", std::string(200'000, 'x')});
  Pass(0s);
  Pass(4s);
  EXPECT_FALSE(WasDropped(replica));
  EXPECT_GT(std::stoi(Info("repl_backlog_histlen")), 200'000);
  Pass(1s);
  EXPECT_TRUE(WasDropped(replica));
  EXPECT_LT(std::stoi(Info("repl_backlog_histlen")), 20'000);
  EXPECT_EQ(Info("client_output_buffer_limit_disconnections"), "1");
}

TEST_F(FeedTest, WaitCoversAWriteThatChangedNothing) {
  TestClient& replica = AttachReplica();
  EXPECT_EQ(Run("WAIT 1 0"), Integer(1));
  Connect().Run("PFADD uv ann");
  EXPECT_EQ(Run("PFADD uv ann"), Integer(0));
  client().Execute(Split("WAIT 1 0"));
  EXPECT_EQ(session().state, sessions::Session::State::kWaiting);
  EXPECT_THAT(Drain(replica), EndsWith("GETACK\r\n$1\r\n*\r\n"));
  replica.Send({"REPLCONF", "ACK", "999"});
  EXPECT_EQ(client().Receive(), std::vector{Integer(1)});
}

TEST_F(FeedTest, WaitEndsAtItsTimeoutOrAChangeOfRoleAndNeverBlocksAScript) {
  AttachReplica();
  EXPECT_EQ(Run("EVAL \"redis.call('incr', 'pv') return redis.call('wait', 1, 0)\" 0"), Integer(0));
  EXPECT_EQ(Run("EVAL \"return redis.call('wait', 1, 0)\" 0"), Integer(0));
  client().Execute(Split("WAIT 1 500"));
  Pass(500ms);
  EXPECT_EQ(client().Receive(), std::vector{Integer(0)});

  client().Execute(Split("WAIT 1 0"));
  Connect().Run("REPLICAOF 127.0.0.1 1");
  EXPECT_THAT(client().Receive().at(0).text, StartsWith("UNBLOCKED"));
  EXPECT_THAT(Run("WAIT 1 0").text, StartsWith("ERR WAIT cannot be used with replica"));
}

TEST_F(FeedTest, WritesNeedEnoughReplicasInTouch) {
  Run("CONFIG SET min-replicas-to-write 1");
  const Reply refusal = Err("NOREPLICAS Not enough good replicas to write.");
  EXPECT_EQ(Run("INCR pv"), refusal);
  EXPECT_EQ(Run("PING"), Simple("PONG"));
  TestClient& replica = AttachReplica();
  EXPECT_EQ(Run("INCR pv"), Integer(1));
  Pass(11s);
  EXPECT_EQ(Run("INCR pv"), refusal);
  EXPECT_THAT(Run("EVAL \"return redis.call('incr', 'pv')\" 0").text, StartsWith("NOREPLICAS"));
  Acknowledge(replica);
  EXPECT_EQ(Run("INCR pv"), Integer(2));
}

TEST_F(FeedTest, BadArgumentsAreRefused) {
  const std::pair<const char*, const char*> cases[] = {
      {"REPLICAOF db 70000", "ERR Invalid master port"},
      {"REPLICAOF 'a\\nb' 1", "ERR Invalid master host"},
      {"REPLCONF capa", "ERR syntax error"},
      {"REPLCONF ip-address a,port=1", "ERR REPLCONF ip-address"},
      {"REPLCONF rdb-filter-only functions", "ERR Unrecognized REPLCONF option: rdb-filter-only"},
      {"PSYNC ? x", "ERR value is not an integer"},
      {"PSYNC ? -1 FAILOVER", "ERR PSYNC FAILOVER can't be sent to a master."},
      {"WAIT 1 -1", "ERR timeout is negative"},
      {"WAIT 1 9223372036854775807", "ERR timeout is out of range"},
  };
  for (const auto& [line, error] : cases) EXPECT_THAT(Run(line).text, StartsWith(error)) << line;
}

}  // namespace
}  // namespace footfall::test
