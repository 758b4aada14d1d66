// Reads of series that lie in several groups, on real nodes.
#include <atomic>
#include <csignal>
#include <fstream>
#include <future>
#include <list>
#include <map>
#include <set>

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cluster/cluster.h"
#include "cluster/growing.h"
#include "cluster/random_reads.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// Three groups of one node, and one server alone that takes the same writes.
class GatheringTest : public testing::Test {
 protected:
  struct Node {
    FootfallProcess server;
    ReservedPort http_port;
  };

  void Start(const Words& more_flags = {}) {
    for (Node* node : {&alone_, &a_, &b_, &c_}) {
      Words flags = {"--threads", "1", "--http-port", std::to_string(node->http_port.number())};
      if (node != &alone_) {
        flags.insert(flags.end(), {"--cluster-enabled", "yes",  //
                                   "--cluster-group", "a 0-5460 " + AddressOf(a_.server),
                                   "--cluster-group", "b 5461-10922 " + AddressOf(b_.server),
                                   "--cluster-group", "c 10923-16383 " + AddressOf(c_.server)});
      }
      flags.insert(flags.end(), more_flags.begin(), more_flags.end());
      StartAlone(node->server, flags);
    }
  }

  // {shop} and {news} are in group a, {blog} in b, and {docs} in c.
  void StartWithVisits() {
    Start({"--series", "uv:* count-views yes"});
    Write({Split("UV.VISIT uv:{shop} 2024-03-01 ann page /"),
           Split("UV.VISIT uv:{news} 2024-03-01 bob page /"),
           Split("UV.VISIT uv:{blog} 2024-03-01 ann page /a"),
           Split("UV.VISIT uv:{blog} 2024-03-02 cy page /"),
           Split("UV.VISIT uv:{docs} 2024-03-02 di page /a"),
           Split("UV.VISIT uv:{docs} 2024-03-02 ed page /a"),
           Split("UV.VISIT uv:{docs} 2024-03-03 flo page /")});
  }

  // Each group takes its own, and redirects the rest.
  void Write(const std::vector<Words>& commands) {
    const std::vector<Reply> expected = alone_.server.Connect().Pipeline(commands);
    std::size_t taken = 0;
    for (const Node* node : nodes_) {
      const std::vector<Reply> replies = node->server.Connect().Pipeline(commands);
      for (std::size_t i = 0; i < replies.size(); ++i) {
        if (replies[i].text.starts_with("MOVED")) continue;
        ++taken;
        ASSERT_EQ(replies[i], expected[i]) << commands[i][0] << ' ' << commands[i][1];
      }
    }
    ASSERT_EQ(taken, commands.size());
  }

  void TellAll(const Words& command) {
    for (const Node* node : {&alone_, &a_, &b_, &c_})
      ASSERT_NE(node->server.Connect().Call(command).type, '-') << command[0];
  }

  // The status line and the body.
  static std::string Get(const Node& node, std::string_view target) {
    Client client = Client::OverTcp("127.0.0.1", node.http_port.number());
    client.Send(fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n", target));
    const std::string all = client.ReadUntilClosed();
    return all.substr(0, all.find('\r')) + all.substr(all.find("\r\n\r\n"));
  }

  static std::string RunTool(const Node& node, std::string_view arguments, int status = 0) {
    ChildProcess tool(Split(fmt::format("env -u REDISCLI_AUTH {} {} -p {}", ProgramPath(),
                                        arguments, node.server.port())));
    EXPECT_EQ(tool.Wait(), status) << tool.Output();
    return tool.Output();
  }

  static std::multiset<std::string> ListSeries(Client& client, const Words& options) {
    std::multiset<std::string> names;
    Words command = {"UV.SERIES", "0"};
    command.insert(command.end(), options.begin(), options.end());
    do {
      const Reply step = client.Call(command);
      if (step.type == '-') return {step.text};
      command[1] = step.elements.at(0).text;
      for (const std::string& name : step.elements.at(1).strings()) names.insert(name);
    } while (command[1] != "0");
    return names;
  }

  Node alone_;
  Node a_;
  Node b_;
  Node c_;
  const std::array<Node*, 3> nodes_{&a_, &b_, &c_};
};

// Which series an error of UV.TOP names is chance, even on one server.
Reply AskLeavingOutChance(Client& client, const Words& read) {
  Reply reply = client.Call(read);
  if (read[0] == "UV.TOP") reply.text = reply.text.substr(0, reply.text.find('"'));
  return reply;
}

constexpr std::string_view kCountOfAll = "UV.COUNT uv:{shop} uv:{blog} uv:{docs} 2024-03";

TEST_F(GatheringTest, RandomReadsAreThoseOfOneServer) {
  Start();
  RandomReads reads(/*seed=*/20);
  for (const Words& command : reads.FirstPolicies()) TellAll(command);
  ASSERT_NO_FATAL_FAILURE(Write(reads.Visits(5000)));
  ASSERT_NO_FATAL_FAILURE(Write(reads.CrowdsAndDamage()));
  for (const Words& command : reads.ShorterPolicies()) TellAll(command);
  ASSERT_NO_FATAL_FAILURE(Write(reads.Visits(1000)));
  TellAll(Split("ACL SETUSER some on nopass +@all %R~*{site[0-8]}* %R~uv:*:2* %R~fine:*:2*"));

  std::map<std::string, int> outcomes;
  for (const std::string_view greeting : {"HELLO 2", "HELLO 3", "AUTH some x"}) {
    for (const Node* node : nodes_) {
      Client one = alone_.server.Connect();
      Client cluster = node->server.Connect();
      for (Client* client : {&one, &cluster}) ASSERT_NE(client->Run(greeting).type, '-');
      for (int count = 0; count < 200; ++count) {
        const Words read = reads.Next();
        Reply reply = AskLeavingOutChance(cluster, read);
        if (reply.text.starts_with("MOVED")) continue;
        // A minute may have ended in between, or between the reads of two groups.
        if (reply != AskLeavingOutChance(one, read)) {
          reply = AskLeavingOutChance(cluster, read);
          ASSERT_EQ(reply, AskLeavingOutChance(one, read))
              << fmt::format("{}", fmt::join(read, " "));
        }
        ++outcomes[reply.type == '-' ? reply.text.substr(0, reply.text.find(' ')) : read[0]];
      }
    }
  }
  for (const char* outcome : {"UV.COUNT", "UV.SKETCH", "UV.REPORT", "UV.TREND", "UV.OVERLAP",
                              "UV.TOP", "EXPIRED", "INCOMPLETE", "NOPERM", "WRONGTYPE", "ERR"})
    EXPECT_GE(outcomes[outcome], 3) << outcome;
}

TEST_F(GatheringTest, OneSlotIsRedirectedAndSeveralAreAnswered) {
  StartWithVisits();
  Client client = a_.server.Connect();
  EXPECT_THAT(client.Run("UV.COUNT uv:{docs} 2024-03").text, StartsWith("MOVED"));
  EXPECT_THAT(client.Run("UV.TOP uv:{docs}* 2024-03").text, StartsWith("MOVED"));
  const std::vector<Reply> replies = client.Pipeline(
      {Split(kCountOfAll), {"PING"}, Split("UV.COUNT uv:{blog} uv:{docs} 2024-03 WHERE page /a")});
  EXPECT_THAT(replies, testing::ElementsAre(Integer(5), Simple("PONG"), Integer(3)));
  EXPECT_THAT(InfoField(client.Run("INFO commandstats"), "cmdstat_uv.count"),
              StartsWith("calls=2,"));
}

TEST_F(GatheringTest, SeriesAreListedByNodeOrForTheCluster) {
  StartWithVisits();
  Client client = b_.server.Connect();
  EXPECT_THAT(ListSeries(client, {}), testing::ElementsAre("uv:{blog}"));
  EXPECT_THAT(ListSeries(client, {"CLUSTER"}),
              testing::ElementsAre("uv:{blog}", "uv:{docs}", "uv:{news}", "uv:{shop}"));
  EXPECT_THAT(ListSeries(client, {"MATCH", "*s}", "cluster"}),
              testing::ElementsAre("uv:{docs}", "uv:{news}"));
  Client one = alone_.server.Connect();
  EXPECT_EQ(ListSeries(one, {"CLUSTER"}).size(), 4);
}

TEST_F(GatheringTest, AGroupThatIsDownIsNamed) {
  StartWithVisits();
  b_.server.Stop();
  const std::string error = "CLUSTERDOWN Group b at " + AddressOf(b_.server) + " cannot answer: ";
  Client client = a_.server.Connect();
  for (const std::string_view read : {kCountOfAll,
                                      {"UV.TOP * 2024-03"},
                                      {"UV.SERIES 0 CLUSTER"},
                                      {"UV.TREND uv:{shop} uv:{blog} all DAY"},
                                      {"UV.OVERLAP uv:{shop} all uv:{blog} all"}})
    EXPECT_THAT(client.Run(read).text, StartsWith(error)) << read;
  EXPECT_EQ(client.Run("UV.COUNT uv:{shop} uv:{docs} 2024-03"), Integer(4));

  for (const char* target :
       {"/api/series", "/api/ranking", "/api/ranking?search=o", "/api/report?series=uv:{blog}"})
    EXPECT_THAT(Get(a_, target), AllOf(HasSubstr(" 503 "), HasSubstr(error))) << target;
  EXPECT_THAT(RunTool(a_, "export --period 2024-03", 1), HasSubstr(error));
}

TEST_F(GatheringTest, ClientsThatWaitForASilentGroupHoldNobodyUp) {
  StartWithVisits();
  b_.server.process().Signal(SIGSTOP);
  std::list<Client> waiting;
  for (int count = 0; count < 40; ++count)
    waiting.emplace_back(a_.server.Connect()).Send(Encode(Split(kCountOfAll)));

  // If they held the only thread for such reads, these would take longer than a client waits.
  Client client = a_.server.Connect();
  EXPECT_EQ(client.Run("UV.ADD uv:{shop} 2024-03-01 gus"), Ok());
  EXPECT_EQ(client.Run("UV.COUNT uv:{shop} uv:{docs} 2024-03"), Integer(5));
  for (Client& each : waiting) {
    EXPECT_THAT(each.Read().text,
                AllOf(StartsWith("CLUSTERDOWN Group b"), HasSubstr("no answer in 10 seconds")));
  }
  b_.server.process().Signal(SIGCONT);
  EXPECT_EQ(client.Run(kCountOfAll), Integer(6));
}

TEST_F(GatheringTest, ANodeStopsWhileReadsWait) {
  StartWithVisits();
  b_.server.process().Signal(SIGSTOP);
  std::list<Client> waiting;
  for (int count = 0; count < 40; ++count)
    waiting.emplace_back(a_.server.Connect()).Send(Encode(Split(kCountOfAll)));
  waiting.emplace_back(Client::OverTcp("127.0.0.1", a_.http_port.number()))
      .Send("GET /api/series HTTP/1.1\r\nHost: localhost\r\n\r\n");
  EXPECT_EQ(a_.server.Connect().Run("UV.COUNT uv:{shop} uv:{docs} 2024-03"), Integer(4));
  a_.server.Stop();
  b_.server.process().Signal(SIGCONT);
}

TEST_F(GatheringTest, TheRightsAreThoseOfAUserWhomOnlyTheAskedNodeKnows) {
  StartWithVisits();
  Client client = a_.server.Connect();
  ASSERT_EQ(client.Run("ACL SETUSER some on nopass +@read +acl|log %R~?v:{shop}:* %R~uv:{blog}:* "
                       "%R~uv:{docs}:2[0-9]2[5-9]* %R~uv:{docs}:2[0-9][3-9]*"),
            Ok());
  ASSERT_EQ(client.Run("AUTH some x"), Ok());
  EXPECT_EQ(client.Run("UV.COUNT uv:{shop} uv:{blog} all"), Integer(2));
  EXPECT_EQ(client.Run("UV.REPORT uv:{shop} uv:{blog} all").elements.at(7), Null());  // The views.
  // Only group c can know that `all` reaches this key.
  EXPECT_EQ(client.Run("UV.COUNT uv:{shop} uv:{docs} all"),
            Err(R"(NOPERM No permissions to access a key: "uv:{docs}:20240302")"));
  EXPECT_EQ(client.Run("ACL LOG").elements.at(0).elements.at(7), Bulk("uv:{docs}:20240302"));
  EXPECT_EQ(client.Run("UV.TOP * all").elements.size(), 2);
  EXPECT_THAT(ListSeries(client, {"CLUSTER"}), testing::ElementsAre("uv:{blog}", "uv:{shop}"));
  EXPECT_THAT(client.Run("PEER SERIES 'some ~*' 0 *").text, StartsWith("NOPERM"));
}

TEST_F(GatheringTest, NodesNeedOnlyTheRightToAskEachOther) {
  Start({"--masteruser", "node", "--masterauth", "secret", "--user", "node on >secret +peer"});
  Write({Split("UV.ADD uv:{shop} 2024-03-01 ann"), Split("UV.ADD uv:{docs} 2024-03-01 bob")});
  EXPECT_EQ(a_.server.Connect().Run(kCountOfAll), Integer(2));
  ASSERT_EQ(c_.server.Connect().Run("ACL SETUSER node -peer"), Ok());
  EXPECT_THAT(a_.server.Connect().Run(kCountOfAll).text,
              AllOf(StartsWith("CLUSTERDOWN Group c"), HasSubstr("NOPERM")));
}

TEST_F(GatheringTest, TheDashboardOfAnyNodeShowsWhatOneServerWould) {
  StartWithVisits();
  for (const char* target :
       {"/api/series", "/api/ranking?period=2024-03", "/api/ranking?period=2024-03&search=S",
        "/api/ranking?period=2024-03&search=%7BDoC", "/api/report?series=uv:{docs}&period=2024-03",
        "/api/report?series=uv:{docs}&series=uv:{blog}&period=2024-03&where.page=/",
        "/api/trend?series=uv:{docs}&series=uv:{shop}&period=2024-03",
        "/api/trend.csv?series=uv:{blog}&period=2024-03",
        "/api/overlap?series=uv:{shop}&period=2024-03&series-b=uv:{blog}&period-b=2024-03",
        "/api/breakdown?series=uv:{docs}&period=2024-03&dimension=page",
        "/api/dimensions?series=uv:{docs}&period=2024-03",
        "/api/new?series=uv:{blog}&period=2024-03-02",
        "/api/retention?series=uv:{docs}&period=2024-03-01..2024-03-04&step=day",
        "/api/report?series=uv:{docs}&period=soon"}) {
    for (const Node* node : nodes_) {
      // Both are asked again if the day has just changed.
      if (Get(*node, target) == Get(alone_, target)) continue;
      EXPECT_EQ(Get(*node, target), Get(alone_, target)) << target;
    }
    if (!std::string_view(target).ends_with("soon")) {
      EXPECT_THAT(Get(a_, target), StartsWith("HTTP/1.1 200")) << target;
    }
  }
  EXPECT_THAT(Get(a_, "/api/policy?series=uv:{docs}"), HasSubstr(R"("last-day":"2024-03-03")"));
}

TEST_F(GatheringTest, TheDashboardOfAnotherNodeKeepsToTheUsersRights) {
  StartWithVisits();
  ASSERT_EQ(
      a_.server.Connect().Run("ACL SETUSER default resetkeys ~uv:{blog}:* ~uv:{docs}:2[0-9]2[5-9]* "
                              "~uv:{docs}:2[0-9][3-9]*"),
      Ok());
  EXPECT_THAT(Get(a_, "/api/breakdown?series=uv:{docs}&period=all&dimension=page"),
              HasSubstr("NOPERM"));
  EXPECT_THAT(Get(a_, "/api/series"),
              AllOf(HasSubstr(R"("total":1,)"), HasSubstr(R"("uv:{blog}")")));
}

TEST_F(GatheringTest, MetricsStayWithTheirNode) {
  Start();
  Write({Split("UV.ADD uv:{docs} * ann")});
  EXPECT_THAT(Get(a_, "/metrics?series=uv:{docs}"),
              AllOf(StartsWith("HTTP/1.1 200"), testing::Not(HasSubstr("uv:{docs}"))));
}

TEST_F(GatheringTest, TheToolsTakeAnyNode) {
  StartWithVisits();
  const TempDirectory directory;
  const std::string log = directory.path() / "access.log";
  std::ofstream(log) << R"(10.0.0.1 - - [05/Mar/2024:10:00:00 +0000] "GET /b HTTP/1.1" 200 5 "-" )"
                        R"("Mozilla/5.0 Firefox/120.0")"
                     << '\n';
  for (const Node* node : {&alone_, &a_}) RunTool(*node, "import --series uv:{docs} " + log);
  EXPECT_EQ(c_.server.Connect().Run("UV.COUNT uv:{docs} 2024-03-05"), Integer(1));
  for (const char* flags : {"--period 2024-03", "--period 2024-03 --step month --by page"}) {
    const std::string expected = RunTool(alone_, fmt::format("export {}", flags));
    EXPECT_THAT(expected, AllOf(HasSubstr("uv:{shop}"), HasSubstr("uv:{docs}")));
    EXPECT_EQ(RunTool(b_, fmt::format("export {}", flags)), expected);
  }

  for (const Node* node : nodes_) RunTool(*node, "demo --fill-only --days 1");
  EXPECT_THAT(RunTool(a_, "demo --remove"), HasSubstr("Removed 4 series"));
}

TEST_F(GatheringTest, ReadsStayRightWhileSlotsMove) {
  Start({"--series", "uv:* count-views yes"});
  std::vector<Words> visits;
  Words count = {"UV.COUNT"};
  for (int site = 0; site < 60; ++site) {
    count.push_back(fmt::format("uv:{{site{}}}", site));
    for (int visit = 0; visit < 10 + site % 7; ++visit) {
      visits.push_back({"UV.VISIT", count.back(), fmt::format("2024-03-{}", 10 + visit),
                        fmt::format("{}-{}", site, visit), "page", "/"});
    }
  }
  ASSERT_NO_FATAL_FAILURE(Write(visits));
  count.emplace_back("2024-03");
  Words trend = count;
  trend[0] = "UV.TREND";
  trend.insert(trend.end(), {"DAY", "WINDOW", "3d", "WHERE", "page", "/"});
  std::map<Words, Reply> expected;
  Client one = alone_.server.Connect();
  for (const Words& read : {count, trend, Split("UV.TOP * 2024-03 LIMIT 0"),
                            Split("UV.BREAKDOWN uv:{site1} 2024-03 page")})
    expected[read] = one.Call(read);
  const std::multiset<std::string> names = ListSeries(one, {});

  std::atomic<bool> is_over = false;
  // A read may give up on a machine that stalls, but must never be wrong.
  const auto keep_reading = [&](const Node* node) {
    Client client = node->server.Connect();
    int answered = 0;
    for (bool is_last = false; !is_last;) {
      is_last = is_over;
      for (const auto& [read, reply] : expected) {
        const Reply given = client.Call(read);
        if (given.text.starts_with("TRYAGAIN") || given.text.starts_with("MOVED")) continue;
        EXPECT_EQ(given, reply) << read[0];
        ++answered;
      }
      const std::multiset<std::string> listed = ListSeries(client, {"CLUSTER"});
      EXPECT_TRUE(listed == names || listed.begin()->starts_with("TRYAGAIN")) << *listed.begin();
    }
    return answered;
  };
  std::list<std::future<int>> readers;
  const absl::Cleanup end_reading = [&] { is_over = true; };
  for (const Node* node : nodes_)
    readers.push_back(std::async(std::launch::async, keep_reading, node));
  for (const char* move :
       {"b --slots 0-4000", "a --slots 2000-14000", "c --slots 0-16383", "b --slots 8000-16383"})
    RunClusterTool(a_.server, fmt::format("move {}", move));
  is_over = true;
  for (std::future<int>& reader : readers) EXPECT_GT(reader.get(), 0);
}

TEST(GatheringOnReplicasTest, AReplicaAsksItsPrimaryAndFollowsAHandover) {
  Cluster cluster(Cluster::Watch::kUnwatched);
  auto& [a, b, c] = cluster.groups();
  for (const Cluster::Group& group : cluster.groups()) {
    const std::vector<Reply> replies = group.first.Connect().Pipeline(
        {{"UV.ADD", "uv:" + group.tag, "2024-03-01", group.name}, {"WAIT", "1", "0"}});
    ASSERT_EQ(replies.back(), Integer(1));
  }
  Client replica = a.second.Connect();
  EXPECT_EQ(replica.Run(kCountOfAll), Integer(3));
  EXPECT_EQ(replica.Run("UV.TOP * all").elements.size(), 3);

  ASSERT_EQ(b.second.Connect().Run("REPLICAOF NO ONE"), Ok());
  ASSERT_EQ(b.first.Connect().Call({"REPLICAOF", "127.0.0.1", std::to_string(b.second.port())}),
            Ok());
  ASSERT_EQ(b.second.Connect().Run("UV.ADD uv:{blog} 2024-03-01 di"), Ok());
  EXPECT_EQ(replica.Run("UV.TOP * all").elements.at(0).elements.at(1), Integer(2));
  EXPECT_EQ(replica.Run(kCountOfAll), Integer(4));

  a.first.Stop();
  EXPECT_THAT(replica.Run(kCountOfAll).text, StartsWith("CLUSTERDOWN Group a"));
  ASSERT_EQ(replica.Run("READONLY"), Ok());
  EXPECT_EQ(replica.Run(kCountOfAll), Integer(4));
}

}  // namespace
}  // namespace footfall::test
