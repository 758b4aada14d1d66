// Sketches, scripts and globs that are crafted to do harm.

#include <cstdint>
#include <string>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

using namespace std::string_literals;

class CraftedInputTest : public testing::Test {
 protected:
  Client Start(const Words& flags = {}) {
    server_.Start(flags);
    return server_.Connect();
  }

  FootfallProcess server_;
};

TEST_F(CraftedInputTest, AWrongCachedCountIsStoredButNeverBelieved) {
  Client client = Start();
  const auto header = [](char count) { return "HYLL\1\0\0\0"s + count + std::string(7, '\0'); };
  // Two registers, in the shortest spelling and in one that is kept as bytes.
  for (const std::string& code : {"\x81\x7f\xfd"s, "\x80\x80\x7f\xfd"s}) {
    client.Call({"SET", "uv", header(99) + code});
    EXPECT_EQ(client.Run("GET uv"), Bulk(header(99) + code));
    EXPECT_EQ(client.Run("PFCOUNT uv"), Integer(2));
    EXPECT_EQ(client.Run("GET uv"), Bulk(header(2) + code));

    client.Run("SETRANGE uv 8 x");
    EXPECT_EQ(client.Run("PFCOUNT uv"), Integer(2));
  }
}

TEST_F(CraftedInputTest, FullRegistersDoNotMakeACountNegative) {
  Client client = Start();
  for (const unsigned rank : {50, 51, 52, 63}) {
    std::string bytes = "HYLL" + std::string(11, '\0') + "\x80";
    const unsigned four = rank * 01010101;
    for (int i = 0; i < 12'288; ++i) bytes += static_cast<char>(four >> (i % 3 * 8));
    client.Call({"SET", "uv", bytes});
    EXPECT_EQ(client.Run("PFMERGE copy uv"), Ok());
    for (const char* count : {"PFCOUNT uv", "PFCOUNT uv missing", "PFCOUNT copy"}) {
      EXPECT_EQ(client.Run(count), Integer(INT64_MAX)) << rank << ": " << count;
    }
  }
}

TEST_F(CraftedInputTest, APatternThatBacktracksForEverCanBeKilled) {
  Client runner = Start({"--busy-reply-threshold", "10", "--threads", "1"});
  Client killer = server_.Connect();
  runner.Send(Encode({"EVAL", "return ('a'):rep(99):find(('a*'):rep(99) .. 'b')", "0"}));
  WaitUntil("it is busy", [&] { return killer.Run("PING").text.starts_with("BUSY"); });
  EXPECT_EQ(killer.Run("SCRIPT KILL"), Ok());
  EXPECT_THAT(runner.Read().text, testing::StartsWith("ERR Script killed by user"));
  EXPECT_EQ(runner.Run("PING"), Simple("PONG"));
}

TEST_F(CraftedInputTest, AGlobThatCouldBeSlowIsRefused) {
  Client client = Start();
  const std::string glob = "*" + std::string(257, '?') + "*";
  for (const Words& command :
       {Words{"KEYS", glob}, Words{"SCAN", "0", "MATCH", glob}, Words{"PSUBSCRIBE", "a*", glob},
        Words{"PUBSUB", "CHANNELS", glob}}) {
    EXPECT_EQ(client.Call(command), Err("ERR pattern is too complex")) << command[0];
  }
  EXPECT_EQ(client.Run("PUBSUB NUMPAT"), Integer(0));
}

}  // namespace
}  // namespace footfall::test
