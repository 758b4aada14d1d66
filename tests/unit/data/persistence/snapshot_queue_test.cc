#include "data/persistence/snapshot_queue.h"

#include <atomic>
#include <functional>
#include <semaphore>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "data/keyspace/shard_lock.h"
#include "unit/data/persistence/fixture.h"

namespace footfall::persistence {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Priority = SnapshotJob::Priority;

// Notes its name as it ends. Its hooks are set while it neither waits nor runs.
class NotingJob final : public SnapshotJob {
 public:
  NotingJob(Priority priority, std::string name, std::vector<std::string>& ended)
      : SnapshotJob(priority), name_(std::move(name)), ended_(ended) {}

  std::function<bool()> on_prepare = [] { return true; };
  std::function<bool()> on_begin = [] { return true; };
  std::function<void()> on_write = [] {};
  std::function<void()> on_end = [] {};

 private:
  bool Prepare() override { return on_prepare(); }
  bool Begin(const Image& /*image*/, const std::atomic<bool>& /*cancelled*/) override {
    return on_begin();
  }
  absl::Status Write(Image& /*image*/, const std::atomic<bool>& cancelled) override {
    on_write();
    return cancelled ? absl::CancelledError("") : absl::OkStatus();
  }
  void End(const absl::Status& result) override {
    ended_.push_back(result.ok() ? name_ : name_ + " cancelled");
    on_end();
  }

  const std::string name_;
  std::vector<std::string>& ended_;
};

class SnapshotQueueTest : public PersistenceTest {
 protected:
  // Returns once `holder_` is in Write, where it stays until Finish.
  void Hold() {
    holder_.on_write = [this] {
      held_.release();
      released_.acquire();
    };
    queue_.Request(holder_);
    held_.acquire();
  }
  const std::vector<std::string>& Finish() {
    released_.release();
    for (const NotingJob* job : {&holder_, &save_, &rewrite_, &sync_}) queue_.Await(*job);
    return ended_;
  }
  bool StartNow(SnapshotJob& job) {
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    return queue_.StartNow(job);
  }

  std::counting_semaphore<> held_{0};
  std::counting_semaphore<> released_{0};
  std::vector<std::string> ended_;
  NotingJob holder_{Priority::kFullSync, "holder", ended_};
  NotingJob save_{Priority::kSave, "save", ended_};
  NotingJob rewrite_{Priority::kRewrite, "rewrite", ended_};
  NotingJob sync_{Priority::kFullSync, "sync", ended_};
  const CurrentOptions options_ = [this] { return config::PersistenceOptions(settings_); };
  SnapshotQueue queue_{keyspace_, scripts_, files_, clock_, options_};
};

TEST_F(SnapshotQueueTest, WaitingJobsGoByPriorityAndOnceEach) {
  Hold();
  for (NotingJob* job : {&sync_, &rewrite_, &save_, &rewrite_}) queue_.Request(*job);
  EXPECT_TRUE(queue_.Blocks(save_));
  EXPECT_FALSE(queue_.Blocks(holder_));
  EXPECT_THAT(Finish(), ElementsAre("holder", "save", "rewrite", "sync"));
}

TEST_F(SnapshotQueueTest, AJobThatAlwaysAsksAgainStarvesNoOther) {
  save_.on_write = [this] {
    if (ended_.size() < 5) queue_.Request(save_);
  };
  Hold();
  for (NotingJob* job : {&save_, &sync_, &rewrite_}) queue_.Request(*job);
  EXPECT_THAT(Finish(), ElementsAre("holder", "save", "save", "sync", "rewrite", "save"));
}

TEST_F(SnapshotQueueTest, StartNowBeginsBeforeItReturns) {
  bool begun = false;
  save_.on_begin = [&] { return begun = true; };
  {
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    EXPECT_TRUE(queue_.StartNow(save_));
    EXPECT_TRUE(begun);
  }
  EXPECT_THAT(Finish(), ElementsAre("save"));
}

TEST_F(SnapshotQueueTest, StartNowPassesNeitherARunningJobNorAWaitingOne) {
  holder_.on_end = [this] { EXPECT_FALSE(StartNow(save_)); };
  Hold();
  EXPECT_FALSE(StartNow(save_));
  queue_.Request(sync_);
  EXPECT_THAT(Finish(), ElementsAre("holder", "sync"));
}

TEST_F(SnapshotQueueTest, TheQueueIsFreeWhenAJobEnds) {
  holder_.on_end = [this] { EXPECT_TRUE(StartNow(save_)); };
  Hold();
  EXPECT_THAT(Finish(), ElementsAre("holder", "save"));
}

TEST_F(SnapshotQueueTest, AJobMayGiveUpItsTurn) {
  save_.on_prepare = rewrite_.on_begin = [] { return false; };
  for (NotingJob* job : {&save_, &rewrite_, &sync_}) queue_.Request(*job);
  EXPECT_THAT(Finish(), ElementsAre("sync"));
}

TEST_F(SnapshotQueueTest, CancellingAWaitingJobLeavesTheOthers) {
  Hold();
  queue_.Request(save_);
  queue_.Request(sync_);
  queue_.Cancel(save_);
  EXPECT_THAT(Finish(), ElementsAre("holder", "sync"));
}

TEST_F(SnapshotQueueTest, CancellingARunningJobLeavesItsNextTurn) {
  Hold();
  queue_.Cancel(holder_);
  queue_.Request(holder_);
  released_.release();
  EXPECT_THAT(Finish(), ElementsAre("holder cancelled", "holder"));
}

TEST_F(SnapshotQueueTest, StopCancelsEveryJobAndStartsNoOther) {
  Hold();
  queue_.Request(sync_);
  queue_.Stop();
  queue_.Request(rewrite_);
  EXPECT_THAT(Finish(), ElementsAre("holder cancelled"));
  EXPECT_FALSE(StartNow(save_));
}

// As when a shutdown abandons a script half way.
TEST_F(SnapshotQueueTest, AJobThatIsStoppedWhileItWaitsForTheShardsNeverBegins) {
  save_.on_prepare = [this] {
    held_.release();
    return true;
  };
  {
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    queue_.Request(save_);
    held_.acquire();
    queue_.Stop();
  }
  EXPECT_THAT(Finish(), IsEmpty());
}

}  // namespace
}  // namespace footfall::persistence
