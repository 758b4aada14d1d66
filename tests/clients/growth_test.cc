// One node grows to three, across a midnight, while redis-py and ioredis count through it.
#include <cstdlib>
#include <iostream>
#include <list>
#include <string>

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "cluster/growing.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

// The time zone Test/Soon, whose next midnight is a few seconds away, for the servers that start
// while this exists.
class ZoneNearMidnight {
 public:
  ZoneNearMidnight() {
    constexpr std::int64_t kSecondsInDay = 86'400;
    const absl::Time midnight = absl::Now() + absl::Seconds(4);
    const std::int64_t offset = -(absl::ToUnixSeconds(midnight) % kSecondsInDay);
    next_day_ = absl::ToCivilDay(midnight, absl::UTCTimeZone());
    // A TZif file of version 1: its six counts, one type of local time, and that type's name.
    std::string file = "TZif" + std::string(16, '\0');
    for (const std::int64_t number : {0L, 0L, 0L, 0L, 1L, 4L, offset}) {
      for (int shift = 24; shift >= 0; shift -= 8) file += static_cast<char>(number >> shift);
    }
    file += std::string("\0\0TST\0", 6);
    std::filesystem::create_directory(directory_.path() / "Test");
    WriteFile(directory_.path() / "Test/Soon", file);
    setenv("TZDIR", directory_.path().c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no threads
  }
  ~ZoneNearMidnight() { unsetenv("TZDIR"); }  // NOLINT(concurrency-mt-unsafe): the same

  // 0 is the day that begins at that midnight.
  std::string Day(int from_next) const { return absl::FormatCivilTime(next_day_ + from_next); }

 private:
  TempDirectory directory_;
  absl::CivilDay next_day_;
};

TEST(LibraryTestWithGrowth, NoWriteIsLostOrDoubledAndNoReadIsWrong) {
  const ZoneNearMidnight zone;
  std::array<FootfallProcess, 3> nodes;
  auto& [a, b, c] = nodes;
  for (FootfallProcess& node : nodes) StartAlone(node);
  Client first = a.Connect();
  ASSERT_EQ(first.Run("UV.POLICY SET uv:* time-zone Test/Soon keep-days 1 all-time yes "
                      "count-views yes precision high"),
            Ok());
  // These days roll up at midnight.
  for (int site = 0; site < 16; ++site) {
    for (const char* library : {"redis-py", "ioredis"}) {
      ASSERT_EQ(
          first.Call({"UV.ADD", fmt::format("uv:{}:{{{}}}", library, site), zone.Day(-2), "ann"}),
          Ok());
    }
  }
  RunClusterTool(a, "create a " + AddressOf(a));
  ExpectClusterCheckToPass(a, 1);

  const std::string folder = SourcePath("tests/clients/");
  std::list<ChildProcess> clients;
  clients.emplace_back(Words{"/usr/bin/python3", folder + "python/growth.py", AddressOf(a)});
  clients.emplace_back(Words{"node", folder + "node/growth.js", AddressOf(a)});
  for (ChildProcess& client : clients) {
    WaitUntil("a client is counting",
              [&] { return !client.Running() || !client.Output().empty(); });
    ASSERT_TRUE(client.Running()) << client.Output();
  }

  ASSERT_EQ(first.Run("DEBUG HOLD-MOVE catching-up"), Ok());
  ChildProcess tool(ClusterTool(a, "move b " + AddressOf(b)));
  WaitUntil("midnight has passed in the middle of the move", [&] {
    return StatusField(a, "move", "step") == "catching-up" &&
           first.Call({"KEYS", "uv:*:" + zone.Day(-2).erase(4, 1).erase(6, 1)}).elements.empty();
  });
  ASSERT_EQ(first.Run("DEBUG HOLD-MOVE ended"), Ok());
  ASSERT_EQ(tool.Wait(), 0) << tool.Output();
  std::cout << tool.Output() << RunClusterTool(a, "move c " + AddressOf(c));
  ExpectClusterCheckToPass(a, 3);

  // Each has then made a whole round on the three nodes.
  for (const std::string library : {"redis-py", "ioredis"}) {
    const auto rounds = [&] { return std::stoi(RunFollowing(a, {"GET", library + ":{0}"}).text); };
    WaitUntil("a client goes on", [&, wanted = rounds() + 2] {
      return rounds() >= wanted || !clients.front().Running() || !clients.back().Running();
    });
  }
  ASSERT_EQ(RunFollowing(a, {"SET", "stop", "1"}), Ok());
  for (ChildProcess& client : clients) {
    EXPECT_EQ(client.Wait(), 0);
    std::cout << client.Output();
  }
}

}  // namespace
}  // namespace footfall::test
