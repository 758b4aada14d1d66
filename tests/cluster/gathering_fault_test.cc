// Reads across groups when a node is behind or silent, or when they ask for too much.
#include <csignal>
#include <future>
#include <list>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cluster/growing.h"
#include "server/gathering/gathering.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// Group a has {shop}, and a replica that is not started yet. Group b has {docs}.
class GatheringFaultTest : public testing::Test {
 protected:
  struct Node {
    FootfallProcess server;
    ReservedPort http_port;
  };

  void SetUp() override {
    Start(a_);
    Start(b_);
    ASSERT_EQ(a_.server.Connect().Run("UV.ADD uv:{shop} 2024-03-01 ann bob cy"), Ok());
    ASSERT_EQ(b_.server.Connect().Run("UV.ADD uv:{docs} 2024-03-01 di ed"), Ok());
  }

  void Start(Node& node) const {
    StartAlone(node.server,
               {"--threads", "1", "--http-port", std::to_string(node.http_port.number()),
                "--cluster-enabled", "yes", "--cluster-group",
                fmt::format("a 0-8191 {} {}", AddressOf(a_.server), AddressOf(replica_.server)),
                "--cluster-group", "b 8192-16383 " + AddressOf(b_.server)});
  }

  static Client Request(const Node& node, std::string_view target) {
    Client client = Client::OverTcp("127.0.0.1", node.http_port.number());
    client.Send(fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n", target));
    return client;
  }
  static std::string Get(const Node& node, std::string_view target) {
    return Request(node, target).ReadUntilClosed();
  }

  Node a_;
  Node replica_;
  Node b_;
};

TEST_F(GatheringFaultTest, AReplicaThatHasNotSyncedAsksItsPrimary) {
  ASSERT_EQ(a_.server.Connect().Run("CONFIG SET repl-diskless-sync-delay 600"), Ok());
  Start(replica_);
  Client client = replica_.server.Connect();
  ASSERT_EQ(client.Run("READONLY"), Ok());

  EXPECT_EQ(client.Run("UV.COUNT uv:{shop} uv:{docs} 2024-03"), Integer(5));
  const Reply top = client.Run("UV.TOP uv:* 2024-03");
  ASSERT_EQ(top.elements.size(), 2) << top.text;
  EXPECT_EQ(top.elements[0].elements.at(1), Integer(3));
  EXPECT_THAT(Get(replica_, "/api/report?series=uv:{shop}&period=2024-03"),
              HasSubstr(R"("visitors":3,)"));
  EXPECT_THAT(Get(replica_, "/api/ranking?period=2024-03"),
              AllOf(HasSubstr(R"("total":2,)"), HasSubstr(R"("visitors":3,)")));
  EXPECT_EQ(client.Info("master_link_status"), "down");
}

TEST_F(GatheringFaultTest, OnlySoManyRequestsWaitForASilentGroup) {
  constexpr std::string_view kReport = "/api/report?series=uv:{docs}&period=2024-03";
  b_.server.process().Signal(SIGSTOP);
  std::list<Client> requests;
  for (int count = 0; count < 100; ++count) requests.push_back(Request(a_, kReport));
  EXPECT_THAT(Get(a_, "/healthz"), StartsWith("HTTP/1.1 200"));
  EXPECT_THAT(Get(a_, "/api/report?series=uv:{shop}&period=2024-03"), StartsWith("HTTP/1.1 200"));

  int waited = 0;
  for (Client& request : requests) {
    const std::string response = request.ReadUntilClosed();
    const bool has_waited = response.find("CLUSTERDOWN Group b") != std::string::npos;
    waited += has_waited ? 1 : 0;
    EXPECT_THAT(response, AllOf(StartsWith("HTTP/1.1 503"),
                                HasSubstr(has_waited ? "no answer" : "Too many requests")));
  }
  b_.server.process().Signal(SIGCONT);
  EXPECT_GE(waited, 48);
  EXPECT_LT(waited, 100);
  EXPECT_THAT(Get(a_, kReport), StartsWith("HTTP/1.1 200"));
}

TEST_F(GatheringFaultTest, AListFailsAtTheFirstRowThatAGroupCannotGive) {
  Client b = b_.server.Connect();
  ASSERT_EQ(b.Run("UV.ADD uv:{docs}:more 2024-03-01 flo"), Ok());
  // The group still lists and ranks its series.
  ASSERT_EQ(b.Run("ACL SETUSER default -peer|run"), Ok());
  for (const char* target : {"/api/series", "/api/ranking?period=2024-03"}) {
    EXPECT_THAT(Get(a_, target),
                AllOf(StartsWith("HTTP/1.1 503"), HasSubstr("CLUSTERDOWN Group b")));
  }
  EXPECT_THAT(InfoField(b.Run("INFO commandstats"), "cmdstat_peer|run"),
              HasSubstr("rejected_calls=2,"));
}

// A budget of 1 MiB, and a server from which reads get values of any size.
class GatheringBudgetTest : public testing::Test {
 protected:
  void SetUp() override {
    StartAlone(server_);
    ASSERT_EQ(server_.Connect().Call({"SET", "large", std::string(600'000, 'x')}), Ok());
  }

  gathering::Gathering& NewRead() {
    return reads_.emplace_back(layout_, gathering::SlotSet(), detours_);
  }

  // The read's error after one more round, or "" if it has the answer.
  std::string Ask(gathering::Gathering& read, const Words& command) {
    gathering::Inquiry& inquiry = read.Inquire({"b", {"127.0.0.1", server_.port()}}, command);
    inquiry.Answer();
    const auto answered = std::make_shared<std::promise<void>>();
    const std::future<void> answers = answered->get_future();
    read.SendQuestions(peers_, queue_, budget_, [answered] { answered->set_value(); });
    answers.wait();
    read.TakeAnswers(*layout_);
    EXPECT_EQ(inquiry.Answer() == nullptr, read.setback().has_value());
    return read.setback().value_or(gathering::Setback{}).error;
  }

  FootfallProcess server_;
  const std::shared_ptr<const cluster::Layout> layout_ = std::make_shared<cluster::Layout>();
  gathering::Detours detours_;
  gathering::Budget budget_{std::size_t{1} << 20};
  std::list<gathering::Gathering> reads_;
  gathering::PeerQueue queue_;
  const config::LiveSettings settings_{config::Settings()};
  remote::Peers peers_{settings_, [] { return remote::Tls(); }};
};

TEST_F(GatheringBudgetTest, AnswersAreChargedUntilTheirReadEnds) {
  EXPECT_EQ(Ask(NewRead(), {"GET", "large"}), "");
  EXPECT_EQ(Ask(NewRead(), {"GET", "large"}), gathering::kNoRoom);
  EXPECT_EQ(Ask(NewRead(), {"GET", "missing"}), "");
  reads_.pop_front();
  EXPECT_EQ(Ask(NewRead(), {"GET", "large"}), "");
}

TEST_F(GatheringBudgetTest, QuestionsThatDoNotFitAreNotSent) {
  const Words command = {"EXISTS", std::string(200'000, 'x')};
  EXPECT_EQ(Ask(NewRead(), command), "");
  EXPECT_EQ(Ask(NewRead(), command), gathering::kNoRoom);
  EXPECT_THAT(InfoField(server_.Connect().Run("INFO commandstats"), "cmdstat_exists"),
              StartsWith("calls=1,"));
}

TEST_F(GatheringBudgetTest, AReadThatCouldNeverFitIsNotToldToTryAgain) {
  gathering::Gathering& read = NewRead();
  EXPECT_EQ(Ask(read, {"GET", "large"}), "");
  EXPECT_EQ(Ask(read, {"MGET", "large"}), gathering::kTooLarge);
}

}  // namespace
}  // namespace footfall::test
