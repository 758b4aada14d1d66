// What one node does for reads of several slots. Whole clusters are in tests/cluster.
#include <array>
#include <future>
#include <latch>
#include <random>
#include <string>
#include <vector>

#include "data/series/policy_text.h"
#include "data/transfer/sent_share.h"
#include "server/cluster/topology.h"
#include "server/commands/series/other_groups.h"
#include "server/dispatch/background_reads.h"
#include "server/dispatch/command_table.h"
#include "support/command_fixture.h"
#include "unit/server/cluster/settings.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// The first node of group a. It cannot reach any other.
class NodeReadsTest : public CommandTest {
 protected:
  NodeReadsTest() : CommandTest(NodeSettings(7001)) {
    Run("UV.POLICY SET uv:* precision high count-views yes");
    Run("UV.ADD uv:{shop} * ann bob");
    Run("UV.ADD uv:{news} * bob cy");
  }

  std::int64_t Now() { return services().clock.NowMillis(); }
  std::string Policies() { return series::DigestOf(services().catalogue.policies().Get()->all()); }
  // The series' policy is the only one, so the two kinds of digest are the same.
  Reply AskAbout(const std::string& series, const std::string& question, std::int64_t now_ms) {
    return client().RunWords({"PEER", "READ", "ann ~*", std::to_string(now_ms), Policies(), "high",
                              "1", series, "0", question});
  }
  static std::string ReportOfAllTime() {
    return series::ShareQuestion{{calendar::kAllTime.days(), true}, series::Reader::Detail::kReport}
        .Encode();
  }
};

TEST_F(NodeReadsTest, SlotsOfItsOwnGroupNeedNoOtherNode) {
  EXPECT_EQ(Run("UV.COUNT uv:{shop} uv:{news} today"), Integer(3));
  EXPECT_EQ(Run("UV.OVERLAP uv:{shop} today uv:{news} today").elements.at(1), Integer(1));
  EXPECT_THAT(Run("UV.COUNT uv:{shop} uv:{docs} today").text, StartsWith("CLUSTERDOWN"));
  EXPECT_THAT(Run("UV.COUNT uv:{shop} home today").text, HasSubstr("needs a hash tag"));
}

TEST_F(NodeReadsTest, ATopChecksItsPeriodBeforeItAsks) {
  EXPECT_THAT(Run("UV.TOP uv:* today").text, StartsWith("CLUSTERDOWN"));
  EXPECT_THAT(Run("UV.TOP uv:* nonsense").text,
              testing::AllOf(StartsWith("ERR"), HasSubstr("nonsense")));
}

TEST_F(NodeReadsTest, AQuestionThatItsAskerHasGivenUpIsDropped) {
  const int thread_count = services().statistics.thread_count();
  std::latch all_held(thread_count);
  std::latch released(1);
  sessions::Session holder({}, [&](const sessions::Task&) {
    all_held.count_down();
    released.wait();
  });
  std::array<std::promise<sessions::Task>, 3> endings;
  dispatch::BackgroundReads reads(services());
  const auto start = [&](sessions::Session& asker, std::string_view line) {
    const Words words = Split(line);
    const std::vector<std::string_view> args(words.begin(), words.end());
    asker.user = session().user;
    reads.Start(asker, dispatch::Request(*services().table.Resolve(args).command, args, asker,
                                         services().keyspace));
  };
  const auto enqueue = [&](std::promise<sessions::Task>& ending, std::string_view line) {
    sessions::Session asker({}, [&ending](const sessions::Task& task) { ending.set_value(task); });
    start(asker, line);
    return ending.get_future();
  };
  const auto reply_of = [](std::future<sessions::Task>& ending) {
    sessions::Session asker({}, [](const sessions::Task&) {});
    ending.get()(asker);
    return std::string(asker.reply.buffer().view());
  };
  constexpr std::string_view kCount = "UV.COUNT uv:{shop} uv:{news} today";
  constexpr std::string_view kQuestion = "PEER RUN 'ann ~*' 2 UV.COUNT uv:{shop} today";
  for (int count = 0; count < thread_count; ++count) start(holder, kCount);
  all_held.wait();

  auto of_client = enqueue(endings[0], kCount);
  auto stale = enqueue(endings[1], kQuestion);
  clock().Advance(2s);
  auto fresh = enqueue(endings[2], kQuestion);
  clock().Advance(9s);
  released.count_down();

  EXPECT_EQ(reply_of(of_client), ":3\r\n");
  EXPECT_THAT(reply_of(stale), StartsWith("-CLUSTERDOWN the question has waited too long"));
  EXPECT_THAT(reply_of(fresh), HasSubstr(":2\r\n"));
}

TEST_F(NodeReadsTest, TransactionsAndScriptsKeepToOneSlot) {
  Run("MULTI");
  EXPECT_THAT(Run("UV.COUNT uv:{shop} uv:{news} today").text, StartsWith("CROSSSLOT"));
  EXPECT_THAT(Run("EXEC").text, StartsWith("EXECABORT"));
  for (const char* line : {"UV.TOP * today", "UV.SERIES 0 CLUSTER"}) {
    Run("MULTI");
    Run(line);
    EXPECT_THAT(Run("EXEC").elements.at(0).text, StartsWith("CROSSSLOT")) << line;
  }
  const auto eval = [&](const char* script) { return RunWords({"EVAL", script, "0"}).text; };
  EXPECT_THAT(eval("return redis.call('UV.COUNT', 'uv:{shop}', 'uv:{news}', '7d')"),
              HasSubstr("do not hash to the same slot"));
  EXPECT_THAT(eval("return redis.call('UV.TOP', '*', '7d')"), StartsWith("CROSSSLOT"));
}

TEST_F(NodeReadsTest, ASlotInDisputeIsAnError) {
  const auto other = cluster::Topology::Create(NodeSettings(
      7003, {"a 0-4000 127.0.0.1:7001 127.0.0.1:7002", "b 4001-16383 127.0.0.1:7003"}));
  services().cluster.NoteHello({"127.0.0.1", 7003},
                               cluster::Hello{.map = (*other)->first_map().Encode()});
  for (const char* line : {"UV.COUNT uv:{shop} uv:{news} today", "UV.TOP * today"}) {
    EXPECT_THAT(
        Run(line).text,
        StartsWith("CLUSTERDOWN Group a at 127.0.0.1:7001 cannot answer: the nodes disagree"));
  }
}

TEST_F(NodeReadsTest, AReadStartsAgainIfItsSlotHasLeftOrHasBeenAway) {
  const std::shared_ptr<const cluster::Layout> before = services().cluster.layout();
  const auto starts_again = [&](int moved_slot, std::initializer_list<std::size_t> owners) {
    gathering::Detours detours;
    gathering::Gathering read(before, before->served, detours);
    EXPECT_TRUE(read.ReadsHere(7));
    cluster::GroupRecord record = *before->record;
    for (const std::size_t owner : owners)
      record.map.Assign(cluster::SlotSet().set(moved_slot), owner);
    read.CheckSlotsStayed({.record = std::make_shared<cluster::GroupRecord>(record)},
                          SlotsOfNode(record.map, before->own_address));
    return read.setback().value_or(gathering::Setback{}).may_pass;
  };
  EXPECT_TRUE(starts_again(7, {1}));
  EXPECT_TRUE(starts_again(7, {1, 0}));
  EXPECT_FALSE(starts_again(8, {1}));
}

TEST_F(NodeReadsTest, ItAnswersAtTheAskersTime) {
  const auto top_at = [&](std::int64_t now_ms) {
    return Run(fmt::format("PEER TOP 'ann ~*' {} {} * today", now_ms, Policies()));
  };
  constexpr std::int64_t kDayMs = 86'400'000;
  clock().Advance(std::chrono::milliseconds(kDayMs - Now() % kDayMs + 500));
  EXPECT_EQ(top_at(Now()).elements.at(3).elements.size(), 0);
  EXPECT_EQ(top_at(Now() - 1000).elements.at(3).elements.size(), 2);
  EXPECT_EQ(top_at(Now()).elements.at(0), Bulk("0-8191,16383"));
  EXPECT_THAT(top_at(Now() - kDayMs).text, HasSubstr("clocks"));
}

TEST_F(NodeReadsTest, ItRefusesOtherPoliciesAndOtherSlots) {
  for (const char* line : {"PEER TOP 'ann ~*' {} other * today",
                           "PEER READ 'ann ~*' {} other high 1 uv:{{shop}} 0 x"}) {
    EXPECT_THAT(Run(fmt::format(fmt::runtime(line), Now())).text,
                StartsWith("TRYAGAIN the policies of the two nodes differ"));
  }
  EXPECT_THAT(AskAbout("uv:{docs}", ReportOfAllTime(), Now()).text, StartsWith("MOVED"));
  EXPECT_THAT(Run("PEER RUN 'ann ~*' 2 UV.INFO uv:{docs}").text, StartsWith("MOVED"));
}

TEST_F(NodeReadsTest, ItRunsOnlyReadsOfSeriesForAnother) {
  EXPECT_EQ(Run("PEER RUN 'ann ~*' 2 UV.COUNT uv:{shop} today"), Bulk(":2\r\n"));
  EXPECT_THAT(Run("PEER RUN 'ann ~other' 2 UV.COUNT uv:{shop} today").text, StartsWith("-NOPERM"));
  for (const char* line : {"RUN 'ann ~*' 2 UV.DEL uv:{shop} all", "RUN 'ann ~*' 2 GET {shop}",
                           "RUN 'ann ~*' 2 UV.COUNT uv:{shop}", "RUN 'ann ~*' 4 UV.INFO uv:{shop}",
                           "RUN 'ann +@all' 2 UV.INFO uv:{shop}", "SERIES 'ann ~*' 32 *",
                           "SERIES '' 0 *", "TOP 'ann ~*' soon x * today"})
    EXPECT_THAT(Run(fmt::format("PEER {}", line)).text, StartsWith("ERR")) << line;
  EXPECT_THAT(Run(fmt::format("PEER READ 'ann ~*' {} x high 9 uv:{{shop}} 0 x", Now())).text,
              StartsWith("ERR"));
}

TEST_F(NodeReadsTest, DamagedQuestionsAndAnswersAreRefused) {
  const std::string question = ReportOfAllTime();
  const std::string answer = AskAbout("uv:{shop}", question, Now()).elements.at(0).text;
  const std::optional<series::Share> share = series::DecodeShare(answer);
  ASSERT_TRUE(share.has_value());
  EXPECT_EQ(series::EncodeShare(share.value()), answer);
  for (std::size_t size = 0; size < answer.size(); ++size)
    EXPECT_FALSE(series::DecodeShare(answer.substr(0, size)).has_value()) << size;
  for (std::size_t size = 0; size < question.size(); ++size)
    EXPECT_EQ(AskAbout("uv:{shop}", question.substr(0, size), Now()).type, '-') << size;

  std::mt19937 random(1);
  const auto damaged = [&](std::string bytes) {
    bytes[random() % bytes.size()] = static_cast<char>(random());
    return bytes;
  };
  for (int count = 0; count < 500; ++count) {
    const Reply reply = AskAbout("uv:{shop}", damaged(question), Now());
    EXPECT_TRUE(reply.type == '-' || reply.elements.size() == 1);
    const std::string bytes = damaged(answer);
    if (const std::optional<series::Share> read = series::DecodeShare(bytes)) {
      EXPECT_TRUE(series::DecodeShare(series::EncodeShare(*read)).has_value());
    }
  }
}

}  // namespace
}  // namespace footfall::test
