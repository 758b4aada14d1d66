// What one connection does with the bytes that arrive on it.

#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

constexpr std::size_t kMebibyte = 1 << 20;

// Every byte value, with a period that no buffer's size is a multiple of.
std::string PatternedBytes(std::size_t size) {
  std::string bytes;
  for (int i = 0; i < 257; ++i) bytes += static_cast<char>(i);
  while (bytes.size() < size) bytes += bytes;
  return bytes.substr(0, size);
}

class ProtocolTest : public testing::Test {
 protected:
  Client Start(const Words& flags = {}) {
    server_.Start(flags);
    return server_.Connect();
  }

  FootfallProcess server_;
};

TEST_F(ProtocolTest, InlineCommandsMixWithOthers) {
  Client client = Start();
  client.Send("PFADD uv ann 'bob b'\r\n\r\n*0\r\n  pfcount   uv\n" + Encode({"PING"}) +
              "ECHO \"a\\x00\\n\"\r\n");
  EXPECT_EQ(client.Read(), Integer(1));
  EXPECT_EQ(client.Read(), Integer(2));
  EXPECT_EQ(client.Read(), Simple("PONG"));
  EXPECT_EQ(client.Read(), Bulk({"a\0\n", 3}));
}

// Requests that arrive together share a verdict, until one of them may have changed it.
TEST_F(ProtocolTest, APipelineMeetsEachRefusalRightAfterItsCause) {
  const std::vector<std::pair<Words, std::string>> causes = {
      {{"CONFIG", "SET", "min-replicas-to-write", "1"}, "NOREPLICAS"},
      {{"CONFIG", "SET", "maxmemory", "1"}, "OOM"},
      {{"ACL", "SETUSER", "default", "-incr"}, "NOPERM"},
      {{"SUBSCRIBE", "news"}, "ERR Can't execute"}};
  for (const auto& [cause, error] : causes) {
    FootfallProcess server;
    server.Start({});
    const std::vector<Reply> replies = server.Connect().Pipeline(
        {{"INCR", "n"}, {"INCR", "n"}, cause, {"GET", "n"}, {"INCR", "n"}, {"INCR", "n"}});
    EXPECT_EQ(replies[1], Integer(2));
    EXPECT_THAT(replies[4].text, testing::StartsWith(error));
    EXPECT_THAT(replies[5].text, testing::StartsWith(error));
  }
}

TEST_F(ProtocolTest, EachWriteOfAPipelineHasItsOwnKeysAndMemoryChecked) {
  Client client = Start({"--check-slots", "yes", "--maxmemory", "20kb"});
  ASSERT_EQ(client.Run("ACL SETUSER default resetkeys ~mine*"), Ok());
  const std::vector<Reply> replies = client.Pipeline({{"INCR", "mine"},
                                                      {"INCR", "theirs"},
                                                      {"INCR", "mine"},
                                                      {"MSET", "mine:a", "1", "mine:b", "2"},
                                                      {"SETRANGE", "mine:large", "100000", "x"},
                                                      {"INCR", "mine"}});
  EXPECT_THAT(replies[1].text, testing::StartsWith("NOPERM"));
  EXPECT_EQ(replies[2], Integer(2));
  EXPECT_THAT(replies[3].text, testing::StartsWith("CROSSSLOT"));
  EXPECT_EQ(replies[4], Integer(100'001));
  EXPECT_THAT(replies[5].text, testing::StartsWith("OOM"));
}

TEST_F(ProtocolTest, NeighboursInAPipelineFindTheirOwnKeys) {
  Client client = Start();
  client.Run("SET uv 1");
  // A series is not a key, though it may have the same name.
  const std::vector<Reply> replies = client.Pipeline({{"UV.ADD", "uv", "*", "ann"},
                                                      {"INCR", "uv"},
                                                      {"GET", "uv"},
                                                      {"INCR", "pv"},
                                                      {"EXISTS", "none", "pv", "uv"}});
  EXPECT_EQ(replies, std::vector({Ok(), Integer(2), Bulk("2"), Integer(1), Integer(2)}));
}

TEST_F(ProtocolTest, RequestsMayBeSplitAtAnyByte) {
  Client client = Start();
  const std::string requests = Encode({"SET", "k", "two\r\nlines\r\n"}) + "GETDEL \"k\"\r\n";
  for (std::size_t cut = 1; cut < requests.size(); ++cut) {
    // The first part goes in one packet with a PING, whose reply shows that it has been read.
    client.Send("PING\r\n" + requests.substr(0, cut));
    ASSERT_EQ(client.Read(), Simple("PONG"));
    client.Send(requests.substr(cut));
    ASSERT_EQ(client.Read(), Ok()) << cut;
    ASSERT_EQ(client.Read(), Bulk("two\r\nlines\r\n")) << cut;
  }
}

TEST_F(ProtocolTest, APipelineFarLargerThanTheSocketBuffersMayBeSentBeforeAnyRead) {
  // A Unix socket's buffers stay at about 200 KiB, where TCP's may grow to tens of MiB.
  const std::string path = server_.directory() / "socket";
  server_.Start({"--unixsocket", path});
  const std::string padding = PatternedBytes(8000);
  std::vector<Words> commands(3000);
  for (std::size_t i = 0; i < commands.size(); ++i) {
    commands[i] = {"ECHO", std::to_string(i) + padding};
  }
  Client clients[] = {Client::OverUnixSocket(path), server_.Connect()};
  for (Client& client : clients) {
    const std::vector<Reply> replies = client.Pipeline(commands);
    for (std::size_t i = 0; i < commands.size(); ++i) ASSERT_EQ(replies[i], Bulk(commands[i][1]));
  }
}

TEST_F(ProtocolTest, AClientThatHasFinishedSendingGetsEveryReply) {
  Client client = Start();
  const std::string value = PatternedBytes(kMebibyte);
  std::string requests = Encode({"SET", "k", value}) + "SAVE\r\n";
  for (int i = 0; i < 16; ++i) requests += "GET k\r\n";
  client.Send(requests + "*2\r\n$3\r\nDEL\r\n$1\r\nk");
  client.FinishSending();

  EXPECT_EQ(client.Read(), Ok());
  EXPECT_EQ(client.Read(), Ok());
  for (int i = 0; i < 16; ++i) ASSERT_EQ(client.Read(), Bulk(value));
  EXPECT_EQ(client.ReadUntilClosed(), "");
  EXPECT_EQ(server_.Connect().Run("EXISTS k"), Integer(1)) << "the unfinished request ran";
}

TEST_F(ProtocolTest, AClientThatLeavesWithRepliesUnreadIsForgotten) {
  Client staying = Start();
  staying.Call({"SET", "k", PatternedBytes(kMebibyte)});
  {
    Client leaving = server_.Connect();
    std::string requests;
    for (int i = 0; i < 16; ++i) requests += "GET k\r\n";
    leaving.Send(requests + "SAVE\r\nINCR n\r\n");
    leaving.Read();
  }
  WaitUntil("the client has left", [&] { return staying.Info("connected_clients") == "1"; });
  EXPECT_EQ(staying.Run("GET n"), Bulk("1"));
}

TEST_F(ProtocolTest, LargeKeysAndValuesComeBackWhole) {
  Client client = Start();
  const std::string key = PatternedBytes(kMebibyte);
  const std::string value = PatternedBytes(20 * kMebibyte);
  EXPECT_EQ(client.Call({"SET", key, value}), Ok());
  EXPECT_EQ(client.Call({"GET", key}), Bulk(value));
  EXPECT_EQ(client.Run("RANDOMKEY"), Bulk(key));
}

TEST_F(ProtocolTest, AProtocolErrorIsAnsweredAndClosesOnlyThatConnection) {
  Client bystander = Start({"--proto-max-bulk-len", "1mb"});
  const std::string endless(65'537, '1');
  const std::pair<std::string, std::string> cases[] = {
      {"*x\r\nINCR n\r\n", "invalid multibulk length"},
      {"*2147483648\r\nINCR n\r\n", "invalid multibulk length"},
      {"*1\r\n$-1\r\nINCR n\r\n", "invalid bulk length"},
      {"*1\r\n$1048577\r\nINCR n\r\n", "invalid bulk length"},
      {"*1\r\nINCR n\r\n", "expected '$', got 'I'"},
      {"ECHO \"open\r\nINCR n\r\n", "unbalanced quotes in request"},
      {endless, "too big inline request"},
      {"*" + endless, "too big mbulk count string"},
      {"*1\r\n$" + endless, "too big bulk count string"},
  };
  for (const auto& [bytes, error] : cases) {
    Client client = server_.Connect();
    client.Send("PING\r\n" + bytes);
    EXPECT_EQ(client.ReadUntilClosed(), "+PONG\r\n-ERR Protocol error: " + error + "\r\n");
  }
  EXPECT_EQ(bystander.Run("GET n"), Null());
}

TEST_F(ProtocolTest, QuitAnswersAndRunsNothingMore) {
  Client client = Start();
  client.Send("INCR n\r\nQUIT\r\nINCR n\r\n");
  EXPECT_EQ(client.ReadUntilClosed(), ":1\r\n+OK\r\n");
  EXPECT_EQ(server_.Connect().Run("GET n"), Bulk("1"));
}

TEST_F(ProtocolTest, TheBodyOfAnHttpPostIsNotRun) {
  Client client = Start();
  client.Send("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 8\r\n\r\nINCR n\r\n");
  EXPECT_EQ(client.ReadUntilClosed(), "");
  EXPECT_EQ(server_.Connect().Run("GET n"), Null());
}

TEST_F(ProtocolTest, TheQueryBufferLimitIsOnOneRequestAndNotOnAPipeline) {
  Client client = Start({"--client-query-buffer-limit", "1mb"});
  const Words fits = {"SET", "k", PatternedBytes(kMebibyte / 2)};
  EXPECT_THAT(client.Pipeline(std::vector(8, fits)), testing::Each(Ok()));

  client.Send(Encode({"SET", "large", PatternedBytes(4 * kMebibyte)}));
  EXPECT_THAT(client.ReadUntilClosed(), testing::HasSubstr("client-query-buffer-limit"));
  EXPECT_THAT(server_.process().Output(), testing::HasSubstr("client-query-buffer-limit"));
  EXPECT_EQ(server_.Connect().Run("EXISTS large"), Integer(0));
}

}  // namespace
}  // namespace footfall::test
