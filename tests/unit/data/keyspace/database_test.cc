#include <map>
#include <string>

#include "unit/data/keyspace/fixture.h"

namespace footfall::keyspace {
namespace {

using DatabaseTest = KeyspaceTest;

TEST_F(DatabaseTest, ScanCrossesEveryShardAndSkipsExpiredKeys) {
  for (int i = 0; i < 1000; ++i) Put(std::to_string(i), i % 2 == 0 ? kNoDeadline : now_ms_ + 1);
  now_ms_ += 2;
  std::map<std::string, int> visits;
  std::uint64_t cursor = 0;
  do {
    cursor =
        database().Scan(cursor, 10, [&](std::string_view name) { ++visits[std::string(name)]; });
  } while (cursor != 0);
  EXPECT_EQ(visits.size(), 500);
  for (int i = 0; i < 1000; i += 2) EXPECT_EQ(visits[std::to_string(i)], 1);
}

TEST_F(DatabaseTest, ACursorThatWasNeverGivenEndsTheScan) {
  Put("a");
  EXPECT_EQ(database().Scan(UINT64_MAX, 10, [](std::string_view) { ADD_FAILURE(); }), 0);
}

TEST_F(DatabaseTest, RandomNameReachesEveryLiveKeyAndNoOther) {
  EXPECT_EQ(database().RandomName(), std::nullopt);
  for (int i = 0; i < 10; ++i) Put("{tag}" + std::to_string(i));
  Put("alone");
  Put("expired", now_ms_ + 1);
  now_ms_ += 2;
  std::map<std::string, int> draws;
  for (int i = 0; i < 3000; ++i) ++draws[std::string(database().RandomName().value())];
  EXPECT_EQ(draws.size(), 11);
  EXPECT_FALSE(draws.contains("expired"));
  EXPECT_LT(draws["alone"], 600) << "a key alone in its shard is no likelier than the others";
}

TEST_F(DatabaseTest, TheMemoryAccountFollowsEveryKindOfChange) {
  Put("{k}other", now_ms_ + 5);
  const std::size_t before = keyspace_.UsageOf(0).allocated_bytes;
  const auto grown = [&] { return keyspace_.UsageOf(0).allocated_bytes - before; };

  KeyHandle key = Open("k");
  key.Set(Value::FromBytes(std::string(1000, 'x')), now_ms_ + 5);
  EXPECT_GT(grown(), 1000);
  key.Modify([](Value& value) { value.Write(50'000, "x"); });
  EXPECT_GT(grown(), 50'000);
  key.Set(Value(1), kNoDeadline);
  EXPECT_LT(grown(), 200);
  key.Remove();
  EXPECT_EQ(grown(), 0);
}

TEST_F(DatabaseTest, SwapAndFlushCarryDeadlinesWithTheKeys) {
  Put("k", now_ms_ + 4000);
  keyspace_.Swap(0, 1);
  EXPECT_EQ(KeyCount(), 0);
  EXPECT_EQ(keyspace_.UsageOf(1).AverageTtlMs(now_ms_), 4000);
  const std::size_t bytes = keyspace_.UsageOf(1).allocated_bytes;
  keyspace_.Flush(1);
  EXPECT_EQ(keyspace_.FreeFlushed(), bytes);
  EXPECT_EQ(keyspace_.UsageOf(1).keys_with_deadline, 0);
  EXPECT_FALSE(keyspace_.ExpireSome(now_ms_ + 9000, journal_));
  EXPECT_EQ(keyspace_.counters().expired_keys, 0);
}

}  // namespace
}  // namespace footfall::keyspace
