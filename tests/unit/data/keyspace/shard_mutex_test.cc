#include "data/keyspace/shard_mutex.h"

#include <atomic>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

namespace footfall::keyspace {
namespace {

void LockPatiently(ShardMutex& mutex) {
  if (mutex.TryLock()) return;
  ASSERT_TRUE(mutex.Lock([] { return false; }));
}

TEST(ShardMutexTest, OneThreadHoldsItAtATime) {
  ShardMutex mutex;
  int total = 0;
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 10'000; ++i) {
        LockPatiently(mutex);
        const int before = total;
        if (i % 1000 == 0) std::this_thread::yield();
        total = before + 1;
        mutex.Unlock();
      }
    });
  }
  threads.clear();
  EXPECT_EQ(total, 60'000);
}

TEST(ShardMutexTest, AWaiterThatGivesUpLeavesNoClaim) {
  ShardMutex mutex;
  LockPatiently(mutex);
  int times_asked = 0;
  EXPECT_FALSE(mutex.Lock([&] { return ++times_asked == 5; }));
  mutex.Unlock();
  EXPECT_TRUE(mutex.TryLock());
}

TEST(ShardMutexTest, AThreadThatHasWaitedLongGoesFirst) {
  ShardMutex mutex;
  LockPatiently(mutex);
  std::atomic<int> times_asked = 0;
  bool waiter_had_it = false;
  const std::jthread waiter([&] {
    waiter_had_it = mutex.Lock([&] { return ++times_asked == 0; });
    mutex.Unlock();
  });
  while (times_asked < 5) std::this_thread::yield();
  mutex.Unlock();
  LockPatiently(mutex);
  EXPECT_TRUE(waiter_had_it);
}

}  // namespace
}  // namespace footfall::keyspace
