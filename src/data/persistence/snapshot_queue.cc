#include "data/persistence/snapshot_queue.h"

#include <algorithm>
#include <utility>

#include "base/check.h"
#include "data/keyspace/shard_lock.h"

namespace footfall::persistence {
namespace {

constexpr int kMostTimesPassedOver = 2;

}  // namespace

SnapshotQueue::SnapshotQueue(keyspace::Keyspace& keyspace, const ScriptStore& scripts,
                             io::FileSystem& files, const Clock& clock,
                             const CurrentOptions& options)
    : keyspace_(keyspace),
      scripts_(scripts),
      files_(files),
      clock_(clock),
      options_(options),
      thread_(&SnapshotQueue::Run, this) {}

void SnapshotQueue::Request(SnapshotJob& job) {
  const std::lock_guard lock(mutex_);
  if (stopped_ || IsWaiting(job)) return;
  waiting_.push_back({&job});
  changed_.notify_all();
}

bool SnapshotQueue::StartNow(SnapshotJob& job) {
  std::unique_lock lock(mutex_);
  if (stopped_ || current_ != nullptr || !waiting_.empty()) return false;
  current_ = &job;
  cancelled_ = false;
  lock.unlock();

  auto image = std::make_unique<Image>(keyspace_, scripts_, clock_.NowMillis());
  const bool begun = job.Begin(*image, cancelled_);
  FOOTFALL_CHECK(begun);
  lock.lock();
  handed_over_ = std::move(image);
  changed_.notify_all();
  return true;
}

void SnapshotQueue::Cancel(const SnapshotJob& job) {
  const std::lock_guard lock(mutex_);
  Withdraw(job);
  if (current_ == &job) cancelled_ = true;
  changed_.notify_all();
}

void SnapshotQueue::Stop() {
  const std::lock_guard lock(mutex_);
  waiting_.clear();
  stopped_ = cancelled_ = true;
  changed_.notify_all();
}

void SnapshotQueue::Await(const SnapshotJob& job) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !IsWaiting(job) && current_ != &job && ending_ != &job; });
}

void SnapshotQueue::Join() {
  Stop();
  if (thread_.joinable()) thread_.join();
}

std::unique_ptr<Spool> SnapshotQueue::NewSpool(const SnapshotJob& job) {
  const auto is_in_the_way = [this, &job] {
    const std::lock_guard lock(mutex_);
    return std::ranges::any_of(waiting_, [&](const Waiting& other) { return other.job != &job; });
  };
  return std::make_unique<Spool>(files_, std::filesystem::path(options_().dir) / ".footfall-spool",
                                 is_in_the_way);
}

bool SnapshotQueue::Blocks(const SnapshotJob& job) const {
  const std::lock_guard lock(mutex_);
  return current_ != nullptr && current_ != &job;
}

bool SnapshotQueue::stopped() const {
  const std::lock_guard lock(mutex_);
  return stopped_;
}

void SnapshotQueue::Run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] {
      return current_ != nullptr ? handed_over_ != nullptr : stopped_ || !waiting_.empty();
    });
    if (current_ == nullptr) {
      if (stopped_) return;
      current_ = PopNext();
      cancelled_ = false;
    }
    SnapshotJob& job = *current_;
    std::unique_ptr<Image> image = std::move(handed_over_);
    lock.unlock();
    const std::optional<absl::Status> result = RunTurn(job, std::move(image));

    lock.lock();
    ending_ = std::exchange(current_, nullptr);
    lock.unlock();
    if (result) job.End(*result);

    lock.lock();
    ending_ = nullptr;
    changed_.notify_all();
  }
}

// Gives the result of Write, if the job gets that far. `image` is null unless it has begun.
std::optional<absl::Status> SnapshotQueue::RunTurn(SnapshotJob& job, std::unique_ptr<Image> image) {
  if (image == nullptr) {
    if (!job.Prepare()) return std::nullopt;
    const keyspace::ShardLock shards(keyspace_, keyspace::kAllShards);
    std::unique_lock lock(mutex_);
    // The locks may have come from a script that a shutdown abandoned half way.
    if (cancelled_) return std::nullopt;
    Withdraw(job);  // This image serves the requests that came in the meantime too.
    lock.unlock();
    image = std::make_unique<Image>(keyspace_, scripts_, clock_.NowMillis());
    if (!job.Begin(*image, cancelled_)) return std::nullopt;
  }
  return job.Write(*image, cancelled_);
}

SnapshotJob* SnapshotQueue::PopNext() {
  const auto priority = [](const Waiting& waiting) { return waiting.job->priority(); };
  SnapshotJob* const next = waiting_.front().times_passed_over >= kMostTimesPassedOver
                                ? waiting_.front().job
                                : std::ranges::min(waiting_, {}, priority).job;
  Withdraw(*next);
  for (Waiting& waiting : waiting_) ++waiting.times_passed_over;
  return next;
}

bool SnapshotQueue::IsWaiting(const SnapshotJob& job) const {
  return std::ranges::find(waiting_, &job, &Waiting::job) != waiting_.end();
}

void SnapshotQueue::Withdraw(const SnapshotJob& job) {
  std::erase_if(waiting_, [&](const Waiting& waiting) { return waiting.job == &job; });
}

}  // namespace footfall::persistence
