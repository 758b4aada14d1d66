#include "data/persistence/saver.h"

#include <algorithm>
#include <future>
#include <iterator>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"

namespace footfall::persistence {
namespace {

constexpr std::int64_t kRetryDelayMs = 5000;

}  // namespace

Saver::Saver(Image::Source& images, const LogWriter& log, LogDirectory& log_directory,
             io::FileSystem& files, const Clock& clock, const CurrentOptions& options)
    : images_(images),
      log_(log),
      log_directory_(log_directory),
      files_(files),
      clock_(clock),
      options_(options),
      status_{.last_success_ms = clock.NowMillis()},
      thread_(&Saver::Run, this) {}

Saver::~Saver() {
  Stop();
  thread_.join();
}

void Saver::MarkSaved() {
  const std::uint64_t changes = images_.keyspace().CountChanges();
  const std::lock_guard lock(mutex_);
  status_.saved_changes = changes;
  status_.last_success_ms = clock_.NowMillis();
}

void Saver::Stop() {
  const std::lock_guard lock(mutex_);
  stopping_ = true;
  cancelled_ = true;
  work_arrived_.notify_one();
}

bool Saver::StartNow() {
  const std::lock_guard lock(mutex_);
  if (status_.saving || !Begin()) return false;
  work_arrived_.notify_one();
  return true;
}

void Saver::Schedule(Done done) {
  const std::lock_guard lock(mutex_);
  scheduled_ = true;
  if (done) waiting_for_next_.push_back(std::move(done));
  work_arrived_.notify_one();
}

void Saver::Restart(Done done) {
  cancelled_ = true;
  Schedule(std::move(done));
}

absl::Status Saver::SaveInstead() {
  auto result = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> outcome = result->get_future();
  Restart([result](const absl::Status& status) { result->set_value(Unshared(status)); });
  return outcome.get();
}

void Saver::CheckSavePoints() {
  const Options options = options_();
  if (options.save.empty()) return;
  const SaveStatus last = status();
  if (last.saving || images_.busy()) return;
  const std::int64_t now_ms = clock_.NowMillis();
  if (failing() && now_ms - last.attempt_started_ms < kRetryDelayMs) return;

  const auto changes =
      static_cast<std::int64_t>(images_.keyspace().CountChanges() - last.saved_changes);
  const std::int64_t seconds = (now_ms - last.last_success_ms) / 1000;
  const auto reached = [&](const SavePoint& point) {
    return changes >= point.changes && seconds >= point.seconds;
  };
  // A failure may be refusing writes, and then no save point would ever be reached.
  if (!failing() && std::ranges::none_of(options.save, reached)) return;
  const keyspace::ShardLock shards(images_.keyspace(), keyspace::kAllShards);
  StartNow();
}

SaveStatus Saver::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Saver::Run() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_arrived_.wait(lock, [&] { return stopping_ || status_.saving || scheduled_; });
    if (stopping_) return;
    lock.unlock();
    BeginScheduled() ? Write() : std::this_thread::sleep_for(Image::Source::kPollPeriod);
    lock.lock();
  }
}

// False while a rewrite is in the way.
bool Saver::BeginScheduled() {
  if (images_.busy()) return status().saving;
  const keyspace::ShardLock shards(images_.keyspace(), keyspace::kAllShards);
  const std::lock_guard lock(mutex_);
  return status_.saving || Begin();
}

// Needs every shard lock and the mutex. Whatever was scheduled is served by this save.
bool Saver::Begin() {
  if (stopping_) return false;
  image_ = images_.Take(clock_.NowMillis());
  if (image_ == nullptr) return false;
  outdates_log_ = !log_.on();
  waiting_for_current_ = std::exchange(waiting_for_next_, {});
  scheduled_ = false;
  cancelled_ = false;
  status_.saving = true;
  status_.in_background = waiting_for_current_.empty();
  status_.attempt_started_ms = clock_.NowMillis();
  return true;
}

void Saver::Write() {
  std::unique_lock lock(mutex_);
  std::unique_ptr<Image> image = std::move(image_);
  const bool outdates_log = outdates_log_;
  const std::int64_t started_ms = status_.attempt_started_ms;
  lock.unlock();

  const Options options = options_();
  const std::uint64_t changes = image->changes();
  absl::Status result =
      image->WriteFile(files_, options.snapshot_path(), options.rdbcompression, cancelled_)
          .status();
  if (result.ok() && outdates_log) {
    const absl::Status moved =
        log_directory_.YieldToSnapshot(image->commanded_changes(), clock_.NowMillis());
    if (!moved.ok()) spdlog::error("Move the outdated log away by hand: {}", Message(moved));
  }
  image.reset();
  if (result.ok()) {
    spdlog::info("Saved {} in {} ms", options.snapshot_path().string(),
                 clock_.NowMillis() - started_ms);
  } else if (!absl::IsCancelled(result)) {
    spdlog::error("Saving failed: {}", Message(result));
  }
  for (const Done& done : Finish(result, changes)) done(result);
}

// Records the outcome, and returns those to tell of it.
std::vector<Saver::Done> Saver::Finish(const absl::Status& result, std::uint64_t changes) {
  const std::lock_guard lock(mutex_);
  status_.saving = false;
  std::vector<Done> waiting = std::exchange(waiting_for_current_, {});
  if (absl::IsCancelled(result)) {
    // The save that takes this one's place serves them.
    std::ranges::move(waiting, std::back_inserter(waiting_for_next_));
    return {};
  }
  const std::int64_t now_ms = clock_.NowMillis();
  status_.last_duration_ms = now_ms - status_.attempt_started_ms;
  if (result.ok()) {
    status_.last_success_ms = now_ms;
    status_.saved_changes = changes;
    ++status_.successes;
  }
  // Someone who waited is told of a failure, so only one in the background stops writes.
  if (result.ok() || status_.in_background) failing_ = !result.ok();
  return waiting;
}

}  // namespace footfall::persistence
