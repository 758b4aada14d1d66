// Kills one party at each step of a move. FOOTFALL_MOVE_SEED picks other slots, visits and moments.
#include <csignal>
#include <cstdlib>
#include <map>
#include <random>
#include <set>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cluster/growing.h"
#include "data/keyspace/slot.h"

namespace footfall::test {
namespace {

constexpr int kTags = 48;

unsigned MoveSeed() {
  const char* text = std::getenv("FOOTFALL_MOVE_SEED");  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr ? 1 : static_cast<unsigned>(std::stoul(text));
}

class MoveFaultTest : public testing::TestWithParam<std::string_view> {
 protected:
  void SetUp() override {
    for (FootfallProcess& node : nodes_) Start(node);
    RunClusterTool(nodes_[0], "create a " + AddressOf(nodes_[0]));
    RunClusterTool(nodes_[0], "move b " + AddressOf(nodes_[1]));
    // So that a copy takes several batches.
    for (int tag = 0; tag < kTags; ++tag)
      ASSERT_EQ(RunFollowing(nodes_[0], {"SET", Name("padding", tag), padding_}), Ok());
    Visit();
  }

  static void Start(FootfallProcess& node) {
    StartAlone(node, {"--series", "uv:* precision high count-views yes"});
  }
  static std::string Name(std::string_view kind, int tag) {
    return fmt::format("{}:{{{}}}", kind, tag);
  }

  void Visit() {
    for (int tag = 0; tag < kTags; ++tag) {
      const std::string visitor = std::to_string(random_() % 20);
      ASSERT_EQ(RunFollowing(nodes_[0],
                             {"UV.VISIT", Name("uv", tag), "2020-01-01", visitor, "page", "/"}),
                Ok());
      visitors_[tag].insert(visitor);
      ++views_[tag];
    }
  }

  // The index of the one node that serves the tag.
  int OwnerOf(int tag) {
    int owner = -1;
    WaitUntil("some node serves a slot", [&] {
      for (int node = 0; node < 2; ++node) {
        const Reply reply = nodes_[node].Connect().Call({"GET", Name("padding", tag)});
        if (reply.type == '-') continue;
        EXPECT_TRUE(reply == Bulk(padding_)) << "tag " << tag;
        EXPECT_EQ(std::exchange(owner, node), -1) << "two nodes serve tag " << tag;
      }
      return owner >= 0;
    });
    return owner;
  }

  void ExpectAllData() {
    for (const FootfallProcess& node : nodes_) AwaitRest(node);
    for (int tag = 0; tag < kTags; ++tag) {
      const Reply row = nodes_[OwnerOf(tag)].Connect().Call(
          {"UV.BREAKDOWN", Name("uv", tag), "2020-01-01", "page"});
      EXPECT_EQ(row, Array({Array({Bulk("/"), Integer(std::ssize(visitors_[tag])),
                                   Integer(views_[tag]), Bulk("ok")})}))
          << "tag " << tag;
    }
    for (const FootfallProcess& node : nodes_) EXPECT_EQ(StatusField(node, "foreign-keys"), "0");
    ExpectClusterCheckToPass(nodes_[0], 2);
  }

  void KillAt(const std::string& step, bool after_release) {
    const int tag = static_cast<int>(random_() % kTags);
    const int from = OwnerOf(tag);
    FootfallProcess& source = nodes_[from];
    const int slot = keyspace::SlotOf(Name("uv", tag));
    const std::string move = fmt::format("move {} --slots {}-{}", from == 0 ? 'b' : 'a',
                                         std::max(slot - 2000, 0), std::min(slot + 2000, 16383));
    ASSERT_EQ(source.Connect().Call({"DEBUG", "HOLD-MOVE", step}), Ok());
    ChildProcess tool(ClusterTool(source, move));
    WaitUntil("the move gets there", [&] { return StatusField(source, "move", "step") == step; });
    if (step != "given") Visit();  // Then nobody serves the slots.

    const auto release = [&] { ASSERT_EQ(source.Connect().Run("DEBUG HOLD-MOVE ended"), Ok()); };
    if (after_release) {
      release();
      std::this_thread::sleep_for(std::chrono::microseconds(random_() % 20'000));
    }
    if (GetParam() == "tool") {
      tool.Signal(SIGKILL);
    } else {
      FootfallProcess& victim = GetParam() == "source" ? source : nodes_[1 - from];
      victim.Kill();
      Start(victim);
    }
    release();
    tool.Wait();
    ExpectAllData();

    RunClusterTool(source, move);
    EXPECT_EQ(OwnerOf(tag), 1 - from);
    Visit();
  }

  std::array<FootfallProcess, 2> nodes_;
  std::mt19937 random_{MoveSeed()};
  const std::string padding_ = std::string(30'000, 'x');
  std::map<int, std::set<std::string>> visitors_;
  std::map<int, std::int64_t> views_;
};

TEST_P(MoveFaultTest, EachSlotEndsWithOneOwnerAndAllItsData) {
  for (const char* step :
       {"starting", "copying", "catching-up", "paused", "sealed", "given", "told"}) {
    SCOPED_TRACE(step);
    ASSERT_NO_FATAL_FAILURE(KillAt(step, /*after_release=*/false));
  }
  // Between the steps, and while the source drops its keys.
  for (const char* step : {"catching-up", "told"}) {
    SCOPED_TRACE(fmt::format("after {}", step));
    ASSERT_NO_FATAL_FAILURE(KillAt(step, /*after_release=*/true));
  }
  ExpectAllData();
}

INSTANTIATE_TEST_SUITE_P(Killing, MoveFaultTest, testing::Values("source", "target", "tool"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace footfall::test
