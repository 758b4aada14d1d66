// How a primary takes Sentinel's hellos, which these tests send themselves.
#include <filesystem>
#include <fstream>
#include <string>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/sentinels.h"

namespace footfall::test {
namespace {

using testing::StartsWith;

class HelloTest : public testing::Test {
 protected:
  void SetUp() override {
    server_.Start({"--user", "app on nopass ~* &* +@all -@admin"});
    other_.Start();
  }

  static Words Hello(int sentinel, const ServerProcess& primary, int epoch) {
    return {"PUBLISH", "__sentinel__:hello",
            fmt::format("127.0.0.1,{},id,{},uv,127.0.0.1,{},{}", sentinel, epoch, primary.port(),
                        epoch)};
  }

  void WatchWithThreeSentinels() {
    for (const int sentinel : {1, 2, 3}) server_.Connect().Call(Hello(sentinel, server_, 0));
    WaitUntil("they are on record",
              [&] { return exists(record_) && ReadFile(record_).starts_with("sentinels 3 "); });
  }

  Reply Write() { return server_.Connect().Run("INCR views"); }

  FootfallProcess server_;
  FootfallProcess other_;
  const std::filesystem::path record_ = server_.directory() / "sentinel-state";
};

TEST_F(HelloTest, APrimaryFollowsTheServerThatALaterEpochNames) {
  WatchWithThreeSentinels();
  Client client = server_.Connect();
  client.Send(Encode(Hello(1, other_, 1)));
  client.ReadUntilClosed();
  WaitUntil("it follows", [&] { return server_.Connect().Info("role") == "slave"; });
  EXPECT_EQ(server_.Connect().Info("master_port"), std::to_string(other_.port()));
}

TEST_F(HelloTest, TheNewPrimaryPosesAsAReplicaOnceToStackExchangeRedis2) {
  WatchWithThreeSentinels();
  const auto connect = [&](const std::string& version) {
    Client client = other_.Connect();
    client.Pipeline(
        {Split("CLIENT SETINFO lib-name SE.Redis"), {"CLIENT", "SETINFO", "lib-ver", version}});
    return client;
  };
  Client second = connect("2.8.58");
  Client third = connect("3.1.31");
  EXPECT_EQ(second.Info("role"), "master");
  server_.Connect().Send(Encode(Hello(1, other_, 1)));
  WaitUntil("the old primary follows", [&] { return third.Info("connected_slaves") == "1"; });
  EXPECT_EQ(third.Info("role"), "master");
  EXPECT_EQ(second.Info("role"), "slave");
  EXPECT_EQ(second.Info("role"), "master");
}

TEST_F(HelloTest, APrimaryKeepsItsDataIfItsSuccessorIsEmpty) {
  WatchWithThreeSentinels();
  ASSERT_EQ(Write(), Integer(1));
  ASSERT_EQ(other_.Connect().Run("CONFIG SET repl-diskless-sync-delay 0"), Ok());
  server_.Connect().Send(Encode(Hello(1, other_, 1)));
  server_.AwaitOutput("this server keeps its data");
  EXPECT_EQ(server_.Connect().Run("GET views"), Bulk("1"));
}

TEST_F(HelloTest, AReplicaThatHasYetToSyncDoesSoBeforeItTakesOver) {
  ASSERT_EQ(server_.Connect().Run("CONFIG SET repl-diskless-sync-delay 600"), Ok());
  ASSERT_EQ(Write(), Integer(1));
  Client sentinel = other_.Connect();
  sentinel.Call({"REPLICAOF", "127.0.0.1", std::to_string(server_.port())});
  server_.AwaitOutput("needs a full sync");
  EXPECT_EQ(sentinel.Info("slave_priority"), "0") << "it has no data at all";

  sentinel.Pipeline({Hello(1, server_, 0), Split("REPLICAOF NO ONE")});
  EXPECT_EQ(sentinel.Info("role"), "slave");
  ASSERT_EQ(server_.Connect().Run("CONFIG SET repl-diskless-sync-delay 0"), Ok());
  WaitUntil("it leads", [&] { return sentinel.Info("role") == "master"; });
  EXPECT_EQ(sentinel.Run("INCR views"), Integer(2));
}

TEST_F(HelloTest, APrimaryKnowsItselfInALaterEpoch) {
  server_.Connect().Call(Hello(1, server_, 7));
  WaitUntil("the epoch is on record", [&] {
    return exists(record_) && ReadFile(record_) == "sentinels 1 led-at-epoch 7 current-epoch 7\n";
  });
  EXPECT_EQ(Write(), Integer(1));
}

TEST_F(HelloTest, AUserWhoMayNotChangeTheRoleIsNotBelieved) {
  Client app = server_.Connect();
  ASSERT_EQ(app.Run("AUTH app any"), Ok());
  EXPECT_EQ(app.Call(Hello(1, other_, 1)), Integer(0));
  EXPECT_EQ(app.Info("sentinels_in_touch"), "0");
}

TEST_F(HelloTest, AfterARestartWritesWaitForAMajority) {
  WatchWithThreeSentinels();
  server_.Restart();
  server_.Connect().Call(Hello(1, server_, 0));
  EXPECT_THAT(Write().text, StartsWith("READONLY Writes are refused: Sentinel has yet to confirm"));
  EXPECT_EQ(server_.Connect().Run("PING"), Simple("PONG")) << "or Sentinel would replace it";
  WaitUntil("it takes writes", [&] {
    for (const int sentinel : {1, 2}) server_.Connect().Call(Hello(sentinel, server_, 0));
    return Write() == Integer(1);
  });
}

TEST_F(HelloTest, AnOperatorCanGoOnWithoutSentinelEvenIfItsRecordIsDamaged) {
  server_.Stop();
  std::ofstream(record_) << "sentinels 3 led-at";
  server_.Start();
  EXPECT_THAT(Write().text, StartsWith("READONLY"));
  ASSERT_EQ(server_.Connect().Run("REPLICAOF NO ONE"), Ok());
  EXPECT_EQ(Write(), Integer(1));
  WaitUntil("the record has gone", [&] { return !exists(record_); });
}

TEST_F(HelloTest, AClusterNodeThatReachesNoSentinelTakesNoWrite) {
  const ReservedPort sentinel;
  server_.Stop();
  server_.Start({"--bind", "127.0.0.1", "--cluster-enabled", "yes", "--cluster-group",
                 "a 0-16383 " + AddressOf(server_), "--cluster-sentinels",
                 fmt::format("127.0.0.1:{}", sentinel.number())});
  EXPECT_THAT(Write().text, StartsWith("READONLY"));
  ASSERT_EQ(server_.Connect().Run("REPLICAOF NO ONE"), Ok());
  EXPECT_EQ(Write(), Integer(1));
}

}  // namespace
}  // namespace footfall::test
