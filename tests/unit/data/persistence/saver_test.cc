#include "data/persistence/saver.h"

#include <future>
#include <thread>

#include "unit/data/persistence/fixture.h"

namespace footfall::persistence {
namespace {

using namespace std::chrono_literals;

class SaverTest : public PersistenceTest {
 protected:
  void Put(std::string_view name, std::string_view value) {
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    keyspace::Database(keyspace_, 0, {clock_.NowMillis()})
        .Open(keyspace_.MakeKey(name))
        .Set(keyspace::Value::FromBytes(value), keyspace::kNoDeadline);
  }
  bool StartNow() {
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    return saver_.StartNow();
  }
  void AwaitIdle() { persistence_.snapshot_queue().Await(saver_); }
  std::uint64_t SavesAfter(std::chrono::seconds wait) {
    clock_.Advance(wait);
    saver_.CheckSavePoints();
    AwaitIdle();
    return saver_.status().successes;
  }

  config::LiveSettings live_settings_{settings_};
  Persistence persistence_{keyspace_, scripts_, files_, clock_,
                           config::CurrentPersistenceOptions(live_settings_)};
  Saver& saver_ = persistence_.saver();
};

TEST_F(SaverTest, ASaveHoldsTheInstantOfItsStart) {
  Put("k", "before");
  stalled_ = true;
  EXPECT_TRUE(StartNow());
  Put("k", "after");
  EXPECT_FALSE(StartNow());
  Resume();
  AwaitIdle();
  EXPECT_EQ(Saved("k"), "before");
  EXPECT_EQ(keyspace_.counters().changes - saver_.status().saved_changes, 1);
}

TEST_F(SaverTest, AScheduledSaveFollowsTheOneInProgress) {
  stalled_ = true;
  EXPECT_TRUE(StartNow());
  Put("k", "late");
  std::promise<absl::Status> result;
  saver_.Schedule([&](const absl::Status& status) { result.set_value(status); });
  Resume();
  EXPECT_EQ(result.get_future().get(), absl::OkStatus());
  EXPECT_EQ(saver_.status().successes, 2);
  EXPECT_EQ(Saved("k"), "late");
}

TEST_F(SaverTest, ARestartCancelsTheSaveInProgressAndServesItsWaiters) {
  Put("k", "early");
  stalled_ = true;
  std::promise<absl::Status> first;
  std::promise<absl::Status> second;
  saver_.Schedule([&](const absl::Status& status) { first.set_value(status); });
  while (!saver_.status().saving) std::this_thread::yield();
  Put("k", "late");
  saver_.Restart([&](const absl::Status& status) { second.set_value(status); });
  Resume();
  EXPECT_EQ(first.get_future().get(), absl::OkStatus());
  EXPECT_EQ(second.get_future().get(), absl::OkStatus());
  EXPECT_EQ(saver_.status().successes, 1);
  EXPECT_EQ(Saved("k"), "late");
}

TEST_F(SaverTest, ASavePointNeedsBothItsTimeAndItsChanges) {
  const auto set_save_points = [](config::Settings& settings) {
    settings.save = {{3600, 1}, {60, 2}};
    return absl::OkStatus();
  };
  ASSERT_EQ(live_settings_.Update(set_save_points), absl::OkStatus());
  Put("a", "1");
  EXPECT_EQ(SavesAfter(100s), 0);
  Put("b", "1");
  EXPECT_EQ(SavesAfter(0s), 1);
  Put("a", "2");
  Put("b", "2");
  EXPECT_EQ(SavesAfter(59s), 1);
  EXPECT_EQ(SavesAfter(1s), 2);
  EXPECT_EQ(SavesAfter(9000s), 2);
}

TEST_F(SaverTest, SettingTheClockNeitherDelaysNorHastensASave) {
  Put("k", "v");
  clock_.Jump(24h);
  EXPECT_EQ(SavesAfter(0s), 0);
  clock_.Jump(-48h);
  EXPECT_EQ(SavesAfter(1h), 1);
  EXPECT_EQ(saver_.status().last_success_ms, clock_.NowMillis());

  full_ = true;
  EXPECT_TRUE(StartNow());
  AwaitIdle();
  full_ = false;
  clock_.Jump(-24h);
  EXPECT_EQ(SavesAfter(5s), 2);
}

TEST_F(SaverTest, ABackgroundFailureKeepsTheOldFileAndIsRetried) {
  Put("k", "old");
  EXPECT_EQ(saver_.SaveInstead(), absl::OkStatus());
  Put("k", "new");
  full_ = true;
  EXPECT_TRUE(StartNow());
  AwaitIdle();
  EXPECT_TRUE(saver_.failing());
  EXPECT_EQ(Saved("k"), "old");

  full_ = false;
  EXPECT_EQ(SavesAfter(4s), 1);
  EXPECT_EQ(SavesAfter(1s), 2);
  EXPECT_FALSE(saver_.failing());
  EXPECT_EQ(Saved("k"), "new");
}

TEST_F(SaverTest, AFailureThatSomeoneIsToldOfDoesNotStopWrites) {
  full_ = true;
  EXPECT_TRUE(absl::IsResourceExhausted(saver_.SaveInstead()));
  EXPECT_FALSE(saver_.failing());
}

}  // namespace
}  // namespace footfall::persistence
