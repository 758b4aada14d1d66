// Scripts that outlast their time limit, on a real event loop.

#include <atomic>
#include <csignal>
#include <future>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

// With one thread, the other clients are served from inside the script. With two, they wait for its
// locks.
class BusyScriptTest : public testing::TestWithParam<const char*> {
 protected:
  BusyScriptTest() {
    server_.Start({"--threads", GetParam(), "--busy-reply-threshold", "20", "--save", "3600 1"});
  }

  static void AwaitBusy(Client& client) {
    WaitUntil("the script is busy", [&] { return client.Run("GET k").text.starts_with("BUSY "); });
  }

  FootfallProcess server_;
};

TEST_P(BusyScriptTest, ANewClientCanKillItAndItsPipelineGoesOn) {
  Client caller = server_.Connect();
  Client other = server_.Connect();
  {
    Client watcher = server_.Connect();
    watcher.Run("WATCH k");
    caller.Send(Encode({"EVAL", "while true do redis.call('GET', 'k') end", "0"}) + "INCR k\r\n");
    AwaitBusy(other);
  }
  EXPECT_EQ(server_.Connect().Run("SCRIPT KILL"), Ok());
  EXPECT_THAT(caller.Read().text, testing::StartsWith("ERR Script killed by user"));
  EXPECT_EQ(caller.Read(), Integer(1));
  EXPECT_EQ(other.Run("GET k"), Bulk("1"));
}

TEST_P(BusyScriptTest, HalfOfItIsNeverSaved) {
  Client caller = server_.Connect();
  Client other = server_.Connect();
  caller.Run("SET k before");
  caller.Run("SAVE");
  caller.Send(Encode({"EVAL", "redis.call('SET', 'k', 'half') while true do end", "0"}));
  AwaitBusy(other);
  EXPECT_THAT(other.Run("SCRIPT KILL").text, testing::StartsWith("UNKILLABLE "));
  server_.process().Signal(SIGTERM);
  server_.AwaitOutput("once the busy script has ended");

  other.Send("SHUTDOWN NOSAVE\r\n");
  server_.AwaitExit();
  server_.Start();
  EXPECT_EQ(server_.Connect().Run("GET k"), Bulk("before"));
}

TEST_P(BusyScriptTest, ASignalWaitsForItToEndAndThenSaves) {
  Client caller = server_.Connect();
  Client other = server_.Connect();
  caller.Run("SET k kept");
  caller.Send(Encode({"EVAL", "while true do end", "0"}));
  AwaitBusy(other);
  server_.process().Signal(SIGTERM);
  server_.AwaitOutput("once the busy script has ended");
  other.Send("SCRIPT KILL\r\n");
  server_.AwaitExit();
  server_.Start();
  EXPECT_EQ(server_.Connect().Run("GET k"), Bulk("kept"));
}

TEST_P(BusyScriptTest, AFloodOfOtherClientsDoesNotKeepItFromEnding) {
  Client caller = server_.Connect();
  Client killer = server_.Connect();
  caller.Send(Encode({"EVAL", "while true do end", "0"}));
  AwaitBusy(killer);

  std::atomic<bool> ended = false;
  const auto flood = [&](Client client) {
    std::string visits;
    for (int i = 0; i < 5000; ++i) visits += "PFADD uv ann\r\n";
    for (int round = 0; round < 2000 && !ended; ++round) {
      client.Send(visits);
      for (int i = 0; round > 0 && i < 5000; ++i) client.Read();  // One batch is always in flight.
    }
    return ended.load();
  };
  std::vector<std::future<bool>> floods(2);
  for (auto& each : floods) each = std::async(std::launch::async, flood, server_.Connect());
  EXPECT_EQ(killer.Run("SCRIPT KILL"), Ok());
  EXPECT_THAT(caller.Read().text, testing::StartsWith("ERR Script killed by user"));
  ended = true;
  for (auto& each : floods) EXPECT_TRUE(each.get());
}

INSTANTIATE_TEST_SUITE_P(Threads, BusyScriptTest, testing::Values("1", "2"));

}  // namespace
}  // namespace footfall::test
