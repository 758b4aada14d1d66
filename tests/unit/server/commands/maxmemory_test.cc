#include <string>

#include "server/dispatch/memory_limit.h"
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

const Reply kOom = Err("OOM command not allowed when used memory > 'maxmemory'.");

class MaxMemoryTest : public CommandTest {
 protected:
  static constexpr int kGroupKeys = 400;

  // Runs the command on each key of the group, whose name takes the place of {}.
  void ForGroup(std::string_view group, const std::string& command) {
    for (int i = 0; i < kGroupKeys; ++i) {
      Run(fmt::format(fmt::runtime(command), fmt::format("{}:{}", group, i)));
    }
  }
  void Fill(std::string_view group, const std::string& options = "") {
    ForGroup(group, "SET {} " + std::string(1000, 'x') + " " + options);
  }
  std::size_t Left(const std::string& group) {
    Configure("maxmemory", "0");
    return Run("KEYS " + group + ":*").elements.size();
  }
  std::size_t CountedBytes() { return dispatch::MemoryLimit::CountedBytes(services()); }

  // Leaves room for about half a group less.
  void Squeeze() {
    const std::size_t limit = CountedBytes() - std::size_t{kGroupKeys} * 1100 / 2;
    Configure("maxmemory", std::to_string(limit));
    for (int i = 0; i < 10; ++i) Run("PING");
    EXPECT_LE(CountedBytes(), limit);
  }
  void ExpectOnlyToLose(const std::string& losing, const std::string& keeping) {
    EXPECT_LT(Left(losing), kGroupKeys * 6 / 10);
    EXPECT_GT(Left(keeping), kGroupKeys - 8);
  }
};

TEST_F(MaxMemoryTest, WithoutEvictionOnlyCommandsThatAddDataAreRefused) {
  Run("PFADD uv ann");
  Run("CONFIG SET maxmemory 1");
  for (const char* line : {"PFADD uv ann", "PFMERGE uv", "SET k v", "INCR n", "COPY uv k"}) {
    EXPECT_EQ(Run(line), kOom) << line;
  }
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(1));
  EXPECT_EQ(Run("EXPIRE uv 9"), Integer(1));
  EXPECT_EQ(Run("DEL uv"), Integer(1));
}

TEST_F(MaxMemoryTest, ATransactionIsRefusedWholeOrRunsWhole) {
  Run("SET other v");
  Run("MULTI");
  Run("SET k v");
  Configure("maxmemory", "1");
  EXPECT_EQ(Run("EXEC"), Err("EXECABORT Transaction discarded because of: " + kOom.text));
  Run("MULTI");
  EXPECT_EQ(Run("SET k v"), kOom);
  EXPECT_EQ(Run("EXEC"), Err("EXECABORT Transaction discarded because of previous errors."));

  Configure("maxmemory", "100kb");
  for (const char* line : {"MULTI", "SETRANGE big 999999 x", "INCR n"}) Run(line);
  EXPECT_EQ(Run("EXEC"), Array({Integer(1'000'000), Integer(1)}));
  EXPECT_EQ(Run("INCR n"), kOom);
}

TEST_F(MaxMemoryTest, AScriptIsRefusedOnlyBeforeItsFirstWrite) {
  Run("SET other v");
  Configure("maxmemory", "1");
  const auto eval = [&](const std::string& source) { return RunWords({"EVAL", source, "0"}); };
  EXPECT_THAT(eval("return redis.call('incr', 'n')").text, testing::StartsWith(kOom.text));
  EXPECT_EQ(eval("redis.call('del', 'n') return redis.call('incr', 'n')"), Integer(1));
  EXPECT_EQ(eval("#!lua\nreturn 1"), kOom);
  EXPECT_EQ(eval("#!lua flags=no-writes\nreturn 1"), Integer(1));
  EXPECT_EQ(eval("#!lua flags=allow-oom\nreturn redis.call('incr', 'n')"), Integer(2));
}

// One hash tag holds the cold keys, so they must be found in one shard among 32.
TEST_F(MaxMemoryTest, LruEvictsWhatWasNotUsed) {
  Configure("maxmemory-policy", "allkeys-lru");
  Fill("hot");
  Fill("{cold}");
  clock().Advance(1min);
  ForGroup("hot", "GET {}");
  Squeeze();
  ExpectOnlyToLose("{cold}", "hot");
  EXPECT_EQ(std::stoi(Info("evicted_keys")), kGroupKeys + kGroupKeys - Run("DBSIZE").integer());
}

TEST_F(MaxMemoryTest, LrmEvictsWhatWasOnlyRead) {
  Configure("maxmemory-policy", "allkeys-lrm");
  Fill("read");
  Fill("written");
  clock().Advance(1min);
  ForGroup("written", "SETRANGE {} 0 y");
  clock().Advance(1min);
  ForGroup("read", "GET {}");
  Squeeze();
  ExpectOnlyToLose("read", "written");
}

TEST_F(MaxMemoryTest, LfuEvictsWhatWasSeldomUsed) {
  Configure("maxmemory-policy", "allkeys-lfu");
  Fill("often");
  ForGroup("often", "GET {}");
  clock().Advance(1s);
  Fill("once");
  Squeeze();
  ExpectOnlyToLose("once", "often");
}

TEST_F(MaxMemoryTest, VolatileTtlEvictsWhatWouldExpireFirst) {
  Configure("maxmemory-policy", "volatile-ttl");
  Fill("late", "EX 9000");
  Fill("soon", "EX 90");
  Squeeze();
  ExpectOnlyToLose("soon", "late");
}

TEST_F(MaxMemoryTest, VolatilePoliciesEvictEveryKeyWithADeadlineAndNoOther) {
  Fill("{tag}kept");
  for (const std::string kind : {"lru", "lrm", "lfu", "random", "ttl"}) {
    for (int i = 1; i <= 20; ++i) Run(fmt::format("SET {{tag}}{} v EX {}", i, 100 * (i % 3 + 1)));
    EXPECT_EQ(Run("CONFIG SET maxmemory 1 maxmemory-policy volatile-" + kind), Ok());
    EXPECT_EQ(Run("SET k v"), kOom);
    EXPECT_EQ(Run("DBSIZE"), Integer(kGroupKeys));
    EXPECT_EQ(Left("{tag}kept"), kGroupKeys);
  }
}

// One partition is drawn from by bucket, and the other by key.
TEST_F(MaxMemoryTest, VolatileTtlFindsAFewEarlyDeadlinesAmongManyKeysWithNone) {
  Configure("maxmemory-policy", "volatile-ttl");
  Fill("{b}late", "EX 9000");
  Fill("{a}soon", "EX 90");
  for (int i = 0; i < 10 * kGroupKeys; ++i) Run(fmt::format("INCR {{a}}kept:{}", i));
  Squeeze();
  ExpectOnlyToLose("{a}soon", "{b}late");
  EXPECT_EQ(Left("{a}kept"), 10 * kGroupKeys);
}

TEST_F(MaxMemoryTest, AWriteGoesAheadIfEvictionReachesTheLimitButNoFurther) {
  Fill("kept");
  Run("SET brief v EX 90");
  Run(fmt::format("CONFIG SET maxmemory {} maxmemory-policy volatile-lru", CountedBytes() - 1));
  EXPECT_EQ(Run("SET k v"), Ok());
  EXPECT_EQ(Run("EXISTS brief"), Integer(0));
}

TEST_F(MaxMemoryTest, LargeValuesCannotOutrunTheEvictionOfSmallOnes) {
  for (int i = 0; i < 20'000; ++i) Run(fmt::format("INCR small{}", i));
  const std::size_t limit = CountedBytes();
  Run(fmt::format("CONFIG SET maxmemory {} maxmemory-policy allkeys-random", limit));
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(Run(fmt::format("SETRANGE large{} 99999 x", i)), Integer(100'000));
    EXPECT_LT(CountedBytes(), limit + 250'000);
  }
}

TEST_F(MaxMemoryTest, TheAccountEqualsTheSumOverTheKeys) {
  Fill("a", "EX 10");
  AddVisitors("uv", "v", 9000);
  for (const char* line :
       {"APPEND a:1 more", "RENAME a:2 b", "MOVE a:3 1", "SWAPDB 0 2", "SELECT 1", "FLUSHDB"}) {
    Run(line);
  }
  clock().Advance(12s);
  ExpireKeys();
  std::size_t sum = 0;
  for (int database = 0; database < 3; ++database) {
    sum += services().keyspace.UsageOf(database).allocated_bytes;
  }
  EXPECT_EQ(services().keyspace.allocated_bytes(), sum);
}

}  // namespace
}  // namespace footfall::test
