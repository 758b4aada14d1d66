// CLIENT PAUSE, on a real server, since a paused request waits in its connection.
#include <string>
#include <vector>

#include "replication/links.h"

namespace footfall::test {
namespace {

class PauseTest : public testing::Test {
 protected:
  void SetUp() override { server_.Start(); }

  Reply Run(std::string_view line) { return server_.Connect().Run(line); }

  // Returns once the server has made the client wait.
  Client SendHeld(std::string_view bytes) {
    Client client = server_.Connect();
    client.Send(bytes);
    AwaitInfo(server_, "blocked_clients", std::to_string(++held_));
    return client;
  }

  FootfallProcess server_;
  int held_ = 0;
};

TEST_F(PauseTest, WritesWaitInOrderWhileReadsGoOn) {
  ASSERT_EQ(Run("CLIENT PAUSE 600000 WRITE"), Ok());
  EXPECT_EQ(InfoOf(server_, "paused_actions"), "write");
  Client piped = SendHeld(Encode({"GET", "a"}) + Encode({"INCR", "a"}) + Encode({"GET", "a"}));
  Client typed = SendHeld("CLIENT REPLY SKIP\r\nINCR b\r\nINCR \"b\"\r\n");
  EXPECT_EQ(piped.Read(), Null());
  EXPECT_EQ(Run("MGET a b"), Array({Null(), Null()}));

  ASSERT_EQ(Run("CLIENT UNPAUSE"), Ok());
  EXPECT_EQ(piped.Read(), Integer(1));
  EXPECT_EQ(piped.Read(), Bulk("1"));
  EXPECT_EQ(typed.Read(), Integer(2));
  EXPECT_EQ(InfoOf(server_, "paused_actions"), "none");
}

TEST_F(PauseTest, WhateverMayReachTheReplicasWaits) {
  ASSERT_EQ(Run("CLIENT PAUSE 600000 WRITE"), Ok());
  std::vector<Client> held;
  for (const char* request : {"UV.ADD uv * ann", "EVAL 'return 1' 0", "SCRIPT LOAD 'return 2'",
                              "PUBLISH news hi", "MULTI\r\nGET a\r\nINCR a\r\nEXEC"}) {
    held.push_back(SendHeld(std::string(request) + "\r\n"));
  }
  EXPECT_EQ(Run("EVAL_RO 'return 3' 0"), Integer(3));
  EXPECT_EQ(Run("EVAL \"#!lua flags=no-writes\\nreturn 4\" 0"), Integer(4));
  EXPECT_EQ(server_.Connect().Pipeline({{"MULTI"}, {"GET", "a"}, {"EXEC"}}).back(),
            Array({Null()}));
  EXPECT_EQ(Run("PUBLISH __sentinel__:hello hi"), Integer(0));
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
}

TEST_F(PauseTest, AllCommandsWaitUntilTheTimeIsUp) {
  Client client = server_.Connect();
  ASSERT_EQ(client.Run("SET brief 1 PX 200"), Ok());
  EXPECT_THAT(
      client.Pipeline({Split("CLIENT PAUSE 300"), Split("CLIENT PAUSE 1 WRITE"), {"GET", "brief"}}),
      testing::ElementsAre(Ok(), Ok(), Null()));
}

TEST_F(PauseTest, KeysNeitherExpireNorAreEvicted) {
  server_.Connect().Pipeline({{"MULTI"},
                              Split("SET brief 1 PX 1"),
                              Split("SET lasting 1"),
                              Split("CLIENT PAUSE 600000 WRITE"),
                              {"EXEC"}});
  ASSERT_EQ(Run("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1"), Ok());
  WaitUntil("the key is due", [&] { return Run("GET brief") == Null(); });
  const Client held = SendHeld("INCR a\r\n");
  EXPECT_EQ(Run("DBSIZE"), Integer(2));
  ASSERT_EQ(Run("CLIENT UNPAUSE"), Ok());
  WaitUntil("the keys go", [&] { return Run("EXISTS lasting") == Integer(0); });
}

TEST_F(PauseTest, TheWriteOfAClientThatGivesUpIsDropped) {
  ASSERT_EQ(Run("CLIENT PAUSE 600000 WRITE"), Ok());
  SendHeld("INCR views\r\n");
  AwaitInfo(server_, "blocked_clients", "0");
  ASSERT_EQ(Run("CLIENT UNPAUSE"), Ok());
  EXPECT_EQ(Run("INCR views"), Integer(1));
}

}  // namespace
}  // namespace footfall::test
