// The memory that one client's requests and replies can take.

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

constexpr const char* kOverInputLimit = "are over client-query-buffer-limit\r\n";

Words WithNumbers(Words command, int count) {
  for (int i = 0; i < count; ++i) command.push_back(std::to_string(i));
  return command;
}

class BuffersTest : public testing::Test {
 protected:
  Client Start(const Words& flags = {}) {
    server_.Start(flags);
    return server_.Connect();
  }

  // All that a new client hears after sending `bytes`, which must get it closed.
  std::string LastWordsAfter(const std::string& bytes) {
    Client client = server_.Connect();
    client.Send(bytes);
    return client.ReadUntilClosed();
  }

  // `field` is one of the sizes in /proc/PID/status.
  std::int64_t Mebibytes(const std::string& field) {
    std::ifstream status("/proc/" + std::to_string(server_.process().id()) + "/status");
    for (std::string word; status >> word && word != field;) continue;
    std::int64_t kibibytes = 0;
    EXPECT_TRUE(status >> kibibytes) << field;
    return kibibytes >> 10;
  }

  FootfallProcess server_;
};

TEST_F(BuffersTest, ADeclaredLengthAllocatesNothing) {
  Start({"--threads", "1"}).Run("PING");
  const std::int64_t before = Mebibytes("VmSize:");
  std::vector<Client> clients;
  while (clients.size() < 40) {
    // In one packet, so the reply shows that all of it has been parsed.
    clients.emplace_back(server_.Connect()).Send("PING\r\n*16777216\r\n$536870912\r\nx");
    EXPECT_EQ(clients.back().Read(), Simple("PONG"));
  }
  EXPECT_LT(Mebibytes("VmSize:"), before + 256);
  EXPECT_THAT(server_.Connect().Run("CLIENT LIST").text, HasSubstr(" qbuf=24 "));
}

TEST_F(BuffersTest, TheNumberOfArgumentsIsLimited) {
  Client client = Start();
  EXPECT_EQ(LastWordsAfter("*16777217\r\n"),
            "-ERR Protocol error: invalid multibulk length: the limit is 16777216\r\n");
  EXPECT_EQ(client.Call(WithNumbers({"PFADD", "uv"}, 1'100'000)), Integer(1));
}

TEST_F(BuffersTest, WhateverAClientMakesTheServerKeepCountsTowardsItsInputLimit) {
  Client bystander = Start({"--client-query-buffer-limit", "1mb"});
  std::string tiny_arguments = "*16384\r\n";
  std::string queue = "MULTI\r\n";
  for (int i = 0; i < 16'000; ++i) {
    tiny_arguments += "$1\r\nx\r\n";
    queue += "INCR n\r\n";
  }
  const std::string requests[] = {
      "*1\r\n$2000000\r\n" + std::string(1 << 20, 'x'),
      tiny_arguments,
      "CLIENT REPLY OFF\r\n" + queue,
      Encode(WithNumbers({"WATCH"}, 6000)) + "MULTI\r\nINCR n\r\nEXEC\r\n",
      Encode(WithNumbers({"SUBSCRIBE"}, 4100)),
      Encode(WithNumbers({"PSUBSCRIBE"}, 4100)),
  };
  for (const std::string& request : requests) {
    EXPECT_THAT(LastWordsAfter(request), EndsWith(kOverInputLimit)) << request.substr(0, 30);
  }
  EXPECT_EQ(bystander.Info("client_query_buffer_limit_disconnections"), "6");
  EXPECT_EQ(bystander.Run("EXISTS n"), Integer(0));
}

TEST_F(BuffersTest, WhatAClientGivesUpNoLongerCounts) {
  Client client = Start({"--client-query-buffer-limit", "1mb"});
  const std::string name(200'000, 'x');
  for (int round = 0; round < 4; ++round) {
    client.Pipeline({{"WATCH", name}, {"UNWATCH"}, {"SUBSCRIBE", name}, {"UNSUBSCRIBE"}});
  }
  EXPECT_EQ(client.Run("PING"), Simple("PONG"));
}

TEST_F(BuffersTest, OneHugeReplyIsStoppedNearTheOutputLimit) {
  Client bystander = Start({"--client-output-buffer-limit", "normal 4mb 0 0"});
  bystander.Call({"SET", "k", std::string(1'000'000, 'x')});
  EXPECT_EQ(bystander.Run("MGET k k k k").elements.size(), 4);
  const std::int64_t before = Mebibytes("VmHWM:");

  Words mget(500, "k");
  mget[0] = "MGET";
  EXPECT_EQ(LastWordsAfter(Encode(mget) + "INCR after\r\n"), "");
  std::string transaction = "MULTI\r\nINCR n\r\n";
  for (int i = 0; i < 500; ++i) transaction += "GET k\r\n";
  EXPECT_THAT(LastWordsAfter(transaction + "INCR n\r\nEXEC\r\n"), Not(HasSubstr("x")));

  EXPECT_LT(Mebibytes("VmHWM:"), before + 100);
  EXPECT_EQ(bystander.Run("MGET n after"), Array({Bulk("2"), Null()}));
  EXPECT_EQ(bystander.Info("client_output_buffer_limit_disconnections"), "2");
}

TEST_F(BuffersTest, WritesStandWhenTheirRepliesAreDroppedWhileTheyWaitForTheLog) {
  Client bystander = Start({"--client-output-buffer-limit", "normal 1mb 0 0", "--appendonly", "yes",
                            "--appendfsync", "always"});
  bystander.Call({"SET", "k", std::string(1'000'000, 'x')});
  EXPECT_EQ(LastWordsAfter("INCR n\r\nMGET k k k\r\n"), "");
  server_.Restart();
  EXPECT_EQ(server_.Connect().Run("GET n"), Bulk("1"));
}

TEST_F(BuffersTest, OneMessageForManyPatternsIsStoppedNearTheOutputLimit) {
  Client publisher = Start({"--client-output-buffer-limit", "pubsub 4mb 0 0", "--threads", "1"});
  Client subscriber = server_.Connect();
  for (int i = 0; i < 500; ++i) subscriber.Call({"PSUBSCRIBE", "[n" + std::to_string(i) + "]*"});
  const std::int64_t before = Mebibytes("VmHWM:");
  EXPECT_EQ(publisher.Call({"PUBLISH", "news", std::string(1'000'000, 'x')}), Integer(500));
  subscriber.ReadUntilClosed();
  EXPECT_LT(Mebibytes("VmHWM:"), before + 100);
}

TEST_F(BuffersTest, AClientThatNeverReadsHasALimitByDefault) {
  EXPECT_THAT(Start().Run("CONFIG GET client-output-buffer-limit").elements.at(1).text,
              HasSubstr("normal 1073741824 0 0"));
}

}  // namespace
}  // namespace footfall::test
