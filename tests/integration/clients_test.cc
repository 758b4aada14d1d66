// What one client does to others across threads, and what ends a connection.

#include <csignal>
#include <future>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

TEST(ClientsTest, SubscribersOnAllThreadsGetMessagesInOneOrder) {
  constexpr int kMessages = 300;
  FootfallProcess server;
  server.Start({"--threads", "4"});
  Client first = server.Connect();
  Client second = server.Connect();
  first.Run("SUBSCRIBE news");
  second.Run("PSUBSCRIBE n*");

  const auto publish = [&](const std::string& payload) {
    server.Connect().Pipeline(std::vector(kMessages, Words{"PUBLISH", "news", payload}));
  };
  auto left = std::async(std::launch::async, publish, "left");
  publish("right");
  left.get();
  for (int i = 0; i < 2 * kMessages; ++i) {
    ASSERT_EQ(first.Read().elements.at(2), second.Read().elements.at(3)) << i;
  }
}

TEST(ClientsTest, KillClosesAClientOfAnotherThread) {
  FootfallProcess server;
  server.Start({"--threads", "2"});
  Client victim = server.Connect();
  Client killer = server.Connect();
  EXPECT_EQ(killer.Call({"CLIENT", "KILL", "ID", victim.Run("CLIENT ID").text}), Integer(1));
  victim.Send("INCR n\r\n");
  EXPECT_EQ(victim.ReadUntilClosed(), "");
  EXPECT_EQ(killer.Run("EXISTS n"), Integer(0));
}

TEST(ClientsTest, ThoseThatNeverReadAreDroppedAtTheirLimit) {
  FootfallProcess server;
  server.Start({"--client-output-buffer-limit", "normal 1mb 0 0 pubsub 1mb 0 0"});
  Client healthy = server.Connect();
  Client reader = server.Connect();
  Client subscriber = server.Connect();
  subscriber.Run("SUBSCRIBE news");
  const std::string value(100'000, 'x');
  healthy.Call({"SET", "k", value});

  WaitUntil("both are dropped", [&] {
    reader.Send("GET k\r\n");
    healthy.Call({"PUBLISH", "news", value});
    return healthy.Info("client_output_buffer_limit_disconnections") == "2";
  });
  WaitUntil("one client is left", [&] { return healthy.Info("connected_clients") == "1"; });
}

TEST(ClientsTest, QueuedCommandsCountTowardsTheInputLimit) {
  FootfallProcess server;
  server.Start({"--client-query-buffer-limit", "1mb"});
  Client client = server.Connect();
  client.Run("MULTI");
  EXPECT_THROW(client.Pipeline(std::vector(200, Words{"SET", "k", std::string(10'000, 'x')})),
               ConnectionClosed);
}

TEST(ClientsTest, TheIdleTimeoutSparesSubscribers) {
  FootfallProcess server;
  server.Start({"--timeout", "1"});
  Client subscriber = server.Connect();
  subscriber.Run("SUBSCRIBE news");
  EXPECT_EQ(server.Connect().ReadUntilClosed(), "");
  EXPECT_EQ(server.Connect().Run("PUBLISH news hi"), Integer(1));
}

TEST(ClientsTest, TheIdleTimeoutSparesThoseThatASlowCommandHoldsUp) {
  FootfallProcess server;
  server.Start({"--timeout", "1", "--threads", "2", "--enable-debug-command", "yes"});
  Client sleeper = server.Connect();
  Client on_other_thread = server.Connect();
  Client on_same_thread = server.Connect();
  sleeper.Send("DEBUG SLEEP 1.5\r\nPING\r\n");
  on_other_thread.Send("INCR a\r\n");
  on_same_thread.Send("INCR b\r\n");
  EXPECT_EQ(sleeper.Read(), Ok());
  EXPECT_EQ(sleeper.Read(), Simple("PONG"));
  EXPECT_EQ(on_other_thread.Read(), Integer(1));
  EXPECT_EQ(on_same_thread.Read(), Integer(1));
}

TEST(ClientsTest, AStrangerCannotPileUpReplies) {
  FootfallProcess server;
  server.Start({"--requirepass", "sesame", "--client-output-buffer-limit", "normal 0 0 0"});
  Client owner = server.Connect();
  owner.Run("AUTH sesame");
  Client stranger = server.Connect();
  std::string requests;
  for (int i = 0; i < 10'000; ++i) requests += "GET k\r\n";
  WaitUntil("it is dropped", [&] {
    stranger.Send(requests);
    return owner.Info("client_output_buffer_limit_disconnections") == "1";
  });
}

TEST(ClientsTest, ALargeRequestMustFollowAuth) {
  FootfallProcess server;
  server.Start({"--requirepass", "sesame"});
  const Words large = {"SET", "k", std::string(20'000, 'x')};
  EXPECT_EQ(server.Connect().Pipeline({{"AUTH", "sesame"}, large}), std::vector({Ok(), Ok()}));
  Client stranger = server.Connect();
  stranger.Send("*2\r\n$4\r\nAUTH\r\n$20000\r\n");
  EXPECT_EQ(stranger.ReadUntilClosed(), "-ERR Protocol error: unauthenticated bulk length\r\n");
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)  // They keep what is freed.
TEST(ClientsTest, FlushedMemoryGoesBackToTheSystem) {
  FootfallProcess server;
  server.Start({"--threads", "2"});
  Client client = server.Connect();
  const auto resident_mb = [&] { return std::stoll(client.Info("used_memory_rss")) >> 20; };
  const std::int64_t empty_mb = resident_mb();
  for (int i = 0; i < 4000; ++i) client.Call({"SETRANGE", std::to_string(i), "6000", "x"});
  WaitUntil("the keys are resident", [&] { return resident_mb() > empty_mb + 20; });
  client.Run("FLUSHALL");
  WaitUntil("their memory is returned", [&] { return resident_mb() < empty_mb + 8; });
}
#endif

TEST(ClientsTest, AClosedTerminalDoesNotEndTheServer) {
  FootfallProcess server;
  server.Start();
  server.process().Signal(SIGHUP);
  EXPECT_EQ(server.Connect().Run("PING"), Simple("PONG"));
}

TEST(LastRepliesTest, ThoseBeforeAShutdownAreSent) {
  for (int round = 0; round < 5; ++round) {
    FootfallProcess server;
    server.Start({"--appendonly", round % 2 == 0 ? "no" : "yes"});
    Client client = server.Connect();
    client.Send("INCR n\r\nINCR n\r\nSHUTDOWN\r\n");
    EXPECT_EQ(client.ReadUntilClosed(), ":1\r\n:2\r\n");
    server.AwaitExit();
  }
}

TEST(ClientMemoryTest, BuffersAreReportedWhileTheyExistAndEvictNothing) {
  FootfallProcess server;
  server.Start({"--maxmemory", "4mb", "--maxmemory-policy", "allkeys-lru"});
  Client admin = server.Connect();
  const auto buffered_bytes = [&] { return std::stoll(admin.Info("mem_clients_normal")); };
  EXPECT_EQ(admin.Run("SETRANGE k 999999 x"), Integer(1'000'000));

  Client slow = server.Connect();
  for (int i = 0; i < 40; ++i) slow.Send("GET k\r\n");
  WaitUntil("the replies pile up", [&] { return buffered_bytes() > 8'000'000; });
  EXPECT_EQ(admin.Run("PFADD uv ann"), Integer(1));
  EXPECT_EQ(admin.Run("DBSIZE"), Integer(2));

  for (int i = 0; i < 40; ++i) EXPECT_EQ(slow.Read().text.size(), 1'000'000);
  WaitUntil("the idle client holds little", [&] { return buffered_bytes() < 600'000; });
}

}  // namespace
}  // namespace footfall::test
