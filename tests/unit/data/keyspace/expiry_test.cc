#include <map>
#include <random>
#include <string>

#include "unit/data/keyspace/fixture.h"

namespace footfall::keyspace {
namespace {

constexpr std::int64_t kHourMs = 3'600'000;

class ExpiryTest : public KeyspaceTest {
 protected:
  void AdvanceAndExpire(std::int64_t step_ms) {
    now_ms_ += step_ms;
    while (keyspace_.ExpireSome(now_ms_, journal_)) {
    }
  }
};

TEST_F(ExpiryTest, ALookUpEnforcesTheExactMillisecond) {
  Put("k", now_ms_ + 100);
  now_ms_ += 100;
  EXPECT_TRUE(Open("k").exists());
  now_ms_ += 1;
  EXPECT_FALSE(Open("k").exists());
  EXPECT_EQ(KeyCount(), 0);
  EXPECT_EQ(keyspace_.counters().expired_keys, 1);
}

TEST_F(ExpiryTest, AKeyOutlastsManyTurnsOfTheWheel) {
  Put("k", now_ms_ + 240 * kHourMs);
  for (int minute = 0; minute < 240 * 60; minute += 5) AdvanceAndExpire(300'000);
  EXPECT_EQ(KeyCount(), 1);
  AdvanceAndExpire(1000);
  EXPECT_EQ(KeyCount(), 0);
}

TEST_F(ExpiryTest, KeysThatAreFarFromTheirDeadlineAreLeftAlone) {
  AdvanceAndExpire(0);
  Put("{one shard}", now_ms_ + 48 * kHourMs);
  AdvanceAndExpire(1000);
  for (int i = 0; i < 5000; ++i) Put("{one shard}" + std::to_string(i), now_ms_ + 48 * kHourMs);
  const Partition& partition = keyspace_.partition(keyspace_.MakeKey("{one shard}").shard(), 0);
  for (int minute = 0; minute < 47 * 60; ++minute) {
    ASSERT_FALSE(keyspace_.ExpireSome(now_ms_ += 60'000, journal_)) << "It had more than a step";
    ASSERT_FALSE(partition.MayHaveExpiredKeys(now_ms_));
  }
}

TEST_F(ExpiryTest, MidnightIsDrainedInSmallSteps) {
  for (int i = 0; i < 5000; ++i) Put("{one shard}" + std::to_string(i), now_ms_ + 1);
  EXPECT_TRUE(keyspace_.ExpireSome(now_ms_ + 1000, journal_));
  EXPECT_GT(KeyCount(), 4500);
  EXPECT_LT(KeyCount(), 5000);
  AdvanceAndExpire(1000);
  EXPECT_EQ(KeyCount(), 0);
}

TEST_F(ExpiryTest, KeysStillExpireAfterTheClockIsSetBack) {
  Put("{k}far", now_ms_ + kHourMs);
  AdvanceAndExpire(0);
  now_ms_ -= kHourMs;
  Put("{k}before the wheel notices", now_ms_ + 500);
  AdvanceAndExpire(100);
  Put("{k}after", now_ms_ + 500);
  AdvanceAndExpire(1000);
  EXPECT_LE(KeyCount(), 2);
  AdvanceAndExpire(kHourMs / 2);
  EXPECT_EQ(KeyCount(), 1);
}

TEST_F(ExpiryTest, KeysGoWithinASecondOfTheirDeadlineAndNeverBefore) {
  std::mt19937 random(7);
  std::map<std::string, std::int64_t> deadlines;
  for (int step = 0; step < 3000; ++step) {
    const std::string tag = "{" + std::to_string(random() % 2) + "}";
    const std::string name = tag + std::to_string(random() % 100);
    const auto life_ms = static_cast<std::int64_t>(1 + random() % (step % 4 == 0 ? kHourMs : 9000));
    Put(name, now_ms_ + life_ms);
    deadlines[name] = now_ms_ + life_ms;
    if (random() % 9 == 0 && Open(name).Persist()) deadlines[name] = INT64_MAX;
    AdvanceAndExpire(static_cast<std::int64_t>(random() % (step % 500 == 0 ? kHourMs : 400)));

    for (const auto& [each, deadline_ms] : deadlines) {
      const Key key = keyspace_.MakeKey(each);
      const bool held = keyspace_.partition(key.shard(), 0).table().Find(key) != nullptr;
      // One that expired this very second may be gone, if its slot came up for an earlier turn.
      ASSERT_TRUE(held ? deadline_ms / 1000 >= now_ms_ / 1000 : deadline_ms < now_ms_)
          << each << " at step " << step;
      const std::int64_t soon_ms = now_ms_ + step % 3 * std::int64_t{700};
      ASSERT_TRUE(!held || deadline_ms >= soon_ms ||
                  keyspace_.partition(key.shard(), 0).MayHaveExpiredKeys(soon_ms));
    }
  }
}

}  // namespace
}  // namespace footfall::keyspace
