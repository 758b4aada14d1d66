// Footfall against a real Redis. To search further, set FOOTFALL_SEEDS to a number of seeds, and
// FOOTFALL_REDIS_SERVER to the program of another version.

#include <cstdlib>
#include <random>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/command_generator.h"
#include "integration/harness/server_process.h"
#include "integration/server_pair.h"

namespace footfall::test {
namespace {

int SeedCount() {
  const char* chosen = secure_getenv("FOOTFALL_SEEDS");
  return chosen != nullptr ? std::stoi(chosen) : 2;
}

class DifferentialTest : public testing::TestWithParam<int> {
 protected:
  ServerPair StartBoth(const Words& flags = {}) {
    footfall_.Start(flags);
    redis_.Start(flags);
    return {footfall_.Connect(), redis_.Connect()};
  }

  void CompareRandomCommands(ServerPair& pair, const std::string& rule, int steps) {
    for (int seed = 0; seed < SeedCount() && !HasFailure(); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      CommandGenerator generator(seed * 100'000 + GetParam());
      pair.Compare({"FLUSHALL"});
      for (int step = 0; step < steps && !HasFailure(); ++step) pair.Compare(generator.Next(rule));
      if (!HasFailure()) pair.CompareKeyspaces();
    }
  }

  FootfallProcess footfall_;
  RedisProcess redis_;
};

using ProtocolDifferentialTest = DifferentialTest;

TEST_P(ProtocolDifferentialTest, RandomCommandsGetRedisReplies) {
  ServerPair pair = StartBoth();
  pair.Compare({"HELLO", std::to_string(GetParam())});
  CompareRandomCommands(pair, "command", 3000);
}

// These are not generated, since with a word less they would stop the servers or tell the time,
// or be an unknown command without arguments, whose error Footfall words as Redis 8 and not as 7.0.
TEST_P(ProtocolDifferentialTest, OtherBadCommandsGetRedisErrors) {
  ServerPair pair = StartBoth();
  pair.Compare({"HELLO", std::to_string(GetParam())});
  for (const char* line : {"TIME now", "LASTSAVE now", "SAVE now", "BGSAVE now", "SHUTDOWN later",
                           "SHUTDOWN SAVE NOSAVE", "SHUTDOWN ABORT", "SHUTDOWN ABORT NOW",
                           "HELLO 3 SETNAME", "HELLO 3 SETNAME 'a b'", "HELLO 3 AUTH ann word",
                           "NOSUCH a 'b c'", R"(NoSuch "a\r\nb\x00c")"}) {
    EXPECT_EQ(pair.Compare(Split(line)).type, '-') << line;
  }
}

INSTANTIATE_TEST_SUITE_P(Resp, ProtocolDifferentialTest, testing::Values(2, 3),
                         testing::PrintToStringParamName());

class SketchDifferentialTest : public DifferentialTest {
 protected:
  ServerPair pair_ = StartBoth({"--hll-sparse-max-bytes", std::to_string(GetParam())});
};

TEST_P(SketchDifferentialTest, RandomSketchesHaveRedisBytes) {
  CompareRandomCommands(pair_, "sketch-command", 200);
}

// With a large limit, a rare seed fails by design: Redis has spent a byte more on a long run of
// equal registers, and so reaches the limit a visitor or two earlier.
TEST_P(SketchDifferentialTest, TheSameVisitorMakesASketchDense) {
  constexpr std::size_t kEncodingOffset = 4;
  constexpr int kStride = 25;
  Client redis = redis_.Connect();
  const auto add = [&](int first, int count) {
    pair_.Compare(AddVisitors("uv", first, count));
    return redis.Run("GET uv").text.at(kEncodingOffset) == 0;
  };
  for (int seed = 0; seed < SeedCount(); ++seed) {
    // Strides find the place, and single visitors then go over it again.
    const int first = seed * 100'000;
    int next = first;
    pair_.Compare({"DEL", "uv"});
    while (!add(next, kStride)) next += kStride;
    pair_.Compare({"DEL", "uv"});
    add(first, next - first);
    while (!add(next++, 1)) pair_.Compare({"PFCOUNT", "uv"});
    pair_.Compare({"PFCOUNT", "uv"});
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(SparseMaxBytes, SketchDifferentialTest,
                         testing::Values(0, 200, 3000, 8000), testing::PrintToStringParamName());

// A week of visits, a few visitors making many of them, as requests for redis-cli --pipe.
std::string WeekOfVisits(int visits) {
  std::mt19937_64 random(1);
  std::string requests;
  for (int i = 0; i < visits; ++i) {
    const std::uint64_t audience = 1 + random() % 20'000;
    const std::uint64_t day = 1 + random() % 7;
    const std::string visitor = std::to_string(random() % (audience * day / 7 + 1));
    requests += Encode({"PFADD", "uv:" + std::to_string(day), visitor});
  }
  return requests;
}

TEST_F(DifferentialTest, VisitsPipedThroughRedisCliCountAsOnRedisAcrossARestart) {
  footfall_.Start({"--save", "3600 1"});
  redis_.Start();
  const TempDirectory scratch;
  WriteFile(scratch.path() / "visits", WeekOfVisits(20'000));
  for (const int port : {footfall_.port(), redis_.port()}) {
    ChildProcess cli({"redis-cli", "-h", "127.0.0.1", "-p", std::to_string(port), "--pipe"},
                     scratch.path() / "visits");
    EXPECT_EQ(cli.Wait(), 0);
    EXPECT_THAT(cli.Output(), testing::HasSubstr("errors: 0, replies: 20000"));
  }

  const auto compare_counts = [&] {
    ServerPair pair(footfall_.Connect(), redis_.Connect());
    EXPECT_EQ(pair.CompareKeyspaces(), 7);
    Words week = {"PFCOUNT"};
    for (int day = 1; day <= 7; ++day) {
      week.push_back("uv:" + std::to_string(day));
      EXPECT_GT(pair.Compare({"PFCOUNT", week.back()}).integer(), 1000);
    }
    pair.Compare(week);
  };
  compare_counts();
  footfall_.Restart();
  compare_counts();
}

}  // namespace
}  // namespace footfall::test
