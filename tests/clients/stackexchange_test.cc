// Replays what StackExchange.Redis 2.8.58 and 3.1.31 send on connecting, and checks each thing that
// they read from the replies. They send a whole handshake without waiting for any reply.
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "clients/deployment.h"
#include "clients/login.h"
#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::Field;
using testing::MatchesRegex;
using testing::ResultOf;
using ReplyMatcher = testing::Matcher<const Reply&>;

ReplyMatcher HasType(char type) { return Field("type", &Reply::type, type); }

ReplyMatcher HasText(const std::string& pattern) {
  return Field("text", &Reply::text, testing::ContainsRegex(pattern));
}

// For a map, or the flat array that stands for one in RESP2.
ReplyMatcher HasEntry(const std::string& name, const ReplyMatcher& value) {
  const auto look_up = [name](const Reply& map) {
    for (std::size_t i = 0; i + 1 < map.elements.size(); i += 2) {
      if (map.elements[i] == Bulk(name)) return map.elements[i + 1];
    }
    return Null();
  };
  return ResultOf(name, look_up, value);
}

ReplyMatcher HasInfo(const std::string& name, const std::string& pattern) {
  return ResultOf(
      name, [name](const Reply& info) { return InfoField(info, name); }, MatchesRegex(pattern));
}

// One client's dealings with one primary.
class Handshake {
 public:
  Handshake(int major, int protocol, const Login& login, Topology topology)
      : major_(major), protocol_(protocol), login_(login), topology_(topology) {}

  // Returns the connection for commands.
  Client Connect(const ServerProcess& server) {
    Client commands = server.Connect();
    if (major_ == 2 && protocol_ == 3) QueueHello();
    QueueAuth();
    if (major_ == 3) QueueHello();
    QueueIdentity();
    QueueDiscovery();
    QueueEcho();
    if (topology_ == Topology::kSentinel) {
      Queue({"ROLE"}, Field("elements", &Reply::elements, testing::Contains(Bulk("master"))));
    }
    SendQueued(commands);
    if (protocol_ == 2) SubscribeAndQuit(server.Connect());
    return commands;
  }

  // It quits both of its connections, which under RESP3 share a socket.
  void Quit(Client& commands) const {
    commands.Send(protocol_ == 3 ? Encode({"QUIT"}) + Encode({"QUIT"}) : Encode({"QUIT"}));
    EXPECT_EQ(commands.ReadUntilClosed(), "+OK\r\n");
  }

 private:
  void SubscribeAndQuit(Client subscriptions) {
    const std::string channel = "__Booksleeve_MasterChanged";
    QueueAuth();
    QueueIdentity();
    QueueEcho();
    Queue({"SUBSCRIBE", channel}, Array({Bulk("subscribe"), Bulk(channel), Integer(1)}));
    Queue({"PING"}, Array({Bulk("pong"), Bulk("")}));
    Queue({"QUIT"}, Ok());
    SendQueued(subscriptions);
    EXPECT_EQ(subscriptions.ReadUntilClosed(), "");
  }

  void Queue(Words command, ReplyMatcher reply) {
    commands_.push_back(std::move(command));
    replies_.push_back(std::move(reply));
  }

  // The client does without these replies, so the manual's users need not be allowed them.
  void QueueDispensable(Words command, const ReplyMatcher& reply) {
    const bool is_restricted = login_.user == kWriter.user || login_.user == kReader.user;
    Queue(std::move(command), is_restricted ? HasText("^NOPERM") : reply);
  }

  void SendQueued(Client& client) {
    EXPECT_THAT(client.Pipeline(commands_), testing::ElementsAreArray(replies_));
    commands_.clear();
    replies_.clear();
  }

  void QueueAuth() {
    Words auth = {"AUTH", std::string(login_.user), std::string(login_.password)};
    std::erase(auth, "");
    if (auth.size() > 1) Queue(auth, Ok());
  }

  void QueueHello() {
    Words hello = {"HELLO", std::to_string(protocol_)};
    if (major_ == 2 && !login_.password.empty()) {
      const std::string user(login_.user.empty() ? "default" : login_.user);
      hello.insert(hello.end(), {"AUTH", user, std::string(login_.password)});
    }
    if (major_ == 2) hello.insert(hello.end(), {"SETNAME", "web-1"});
    Queue(hello, AllOf(HasType(MapType()), HasEntry("version", Bulk("7.2.4")),
                       HasEntry("proto", Integer(protocol_)), HasEntry("id", HasType(':')),
                       HasEntry("mode", Bulk(RedisMode())), HasEntry("role", Bulk("master"))));
  }

  void QueueIdentity() {
    Queue({"CLIENT", "SETNAME", "web-1"}, Ok());
    Queue({"CLIENT", "SETINFO", "lib-name", "SE.Redis"}, Ok());
    Queue({"CLIENT", "SETINFO", "lib-ver", major_ == 2 ? "2.8.58" : "3.1.31"}, Ok());
    Queue({"CLIENT", "ID"}, HasType(':'));
  }

  void QueueSetting(const std::string& name, std::string_view value) {
    QueueDispensable({"CONFIG", "GET", name},
                     Reply{.type = MapType(), .elements = {Bulk(name), Bulk(value)}});
  }

  void QueueDiscovery() {
    QueueSetting(major_ == 2 ? "slave-read-only" : "replica-read-only", "yes");
    QueueSetting("databases", "16");
    // Any array, even an empty one, would make it take the server for a Sentinel.
    Queue({"SENTINEL", "MASTERS"}, HasType('-'));
    Queue({"INFO", "replication"}, HasInfo("role", "master"));
    Queue({"INFO", "server"},
          AllOf(HasInfo("redis_version", "7\\.2\\.4"), HasInfo("redis_mode", RedisMode()),
                HasInfo("run_id", "[0-9a-f]{40}")));
    Queue({"CLUSTER", "NODES"}, HasText(topology_ == Topology::kCluster
                                            ? "myself,master"
                                            : "^ERR This instance has cluster support disabled$"));
    QueueDispensable({"GET", "__Booksleeve_TieBreak"}, Null());
  }

  // The echo of a random id tells it that the handshake is over.
  void QueueEcho() {
    const std::string id("\x00\xff\r\n$-1\r\n\x80\"' *\x00\x01", 16);
    Queue({"ECHO", id}, Bulk(id));
  }

  char MapType() const { return protocol_ == 3 ? '%' : '*'; }
  std::string RedisMode() const {
    return topology_ == Topology::kCluster ? "cluster" : "standalone";
  }

  int major_;
  int protocol_;
  Login login_;
  Topology topology_;
  std::vector<Words> commands_;
  std::vector<ReplyMatcher> replies_;
};

using StackExchangeTest = testing::TestWithParam<std::tuple<int, int, Login>>;

TEST_P(StackExchangeTest, HandshakeFindsAStandalonePrimary) {
  const auto& [major, protocol, login] = GetParam();
  FootfallProcess server;
  server.Start(login.ServerFlags());
  Handshake handshake(major, protocol, login, Topology::kStandalone);
  Client commands = handshake.Connect(server);
  handshake.Quit(commands);
}

std::string HandshakeName(const testing::TestParamInfo<StackExchangeTest::ParamType>& info) {
  const auto& [major, protocol, login] = info.param;
  return "V" + std::to_string(major) + "Resp" + std::to_string(protocol) + std::string(login.name);
}

INSTANTIATE_TEST_SUITE_P(, StackExchangeTest,
                         testing::Combine(testing::Values(2, 3), testing::Values(2, 3),
                                          testing::ValuesIn(kLogins)),
                         HandshakeName);

using StackExchangeUsersTest = testing::TestWithParam<Topology>;

TEST_P(StackExchangeUsersTest, TheManualsWriterAndReaderFindEachPrimaryAndCount) {
  const Deployment deployment(GetParam());
  for (const auto& [primary, tag] : deployment.primaries()) {
    for (const auto& [major, protocol] : {std::pair(2, 2), {2, 3}, {3, 2}, {3, 3}}) {
      const std::string series = fmt::format("uv:{}:{}:{}", tag, major, protocol);
      SCOPED_TRACE(series);
      Client writer = Handshake(major, protocol, kWriter, GetParam()).Connect(*primary);
      EXPECT_EQ(writer.Call({"UV.ADD", series, "*", "ann", "bob"}), Ok());
      Client reader = Handshake(major, protocol, kReader, GetParam()).Connect(*primary);
      EXPECT_THAT(reader.Call({"UV.REPORT", series, "all"}), HasEntry("views", Integer(2)));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, StackExchangeUsersTest, testing::ValuesIn(kTopologies),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace footfall::test
