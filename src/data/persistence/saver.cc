#include "data/persistence/saver.h"

#include <algorithm>
#include <future>
#include <iterator>
#include <memory>
#include <utility>

#include <spdlog/spdlog.h>

namespace footfall::persistence {
namespace {

constexpr std::int64_t kRetryDelayMs = 5000;

}  // namespace

Saver::Saver(SnapshotQueue& queue, keyspace::Keyspace& keyspace, AofWriter& aof,
             AofDirectory& aof_directory, io::FileSystem& files, const Clock& clock,
             const CurrentOptions& options)
    : SnapshotJob(Priority::kSave),
      queue_(queue),
      keyspace_(keyspace),
      aof_(aof),
      aof_directory_(aof_directory),
      files_(files),
      clock_(clock),
      options_(options),
      status_{.last_success_ms = clock.NowMillis()},
      last_success_ms_(clock.SteadyMillis()) {}

void Saver::MarkSaved(std::uint64_t changes) {
  const std::lock_guard lock(mutex_);
  status_.saved_changes = changes;
  status_.last_success_ms = clock_.NowMillis();
  last_success_ms_ = clock_.SteadyMillis();
}

// The last save may have left the queue and not yet been recorded. No other can begin meanwhile, as
// the caller holds the shards.
bool Saver::StartNow() { return !status().saving && queue_.StartNow(*this); }

void Saver::Schedule(Done done) {
  const std::lock_guard lock(mutex_);
  scheduled_ = true;
  if (done) waiting_for_next_.push_back(std::move(done));
  queue_.Request(*this);
}

void Saver::Restart(Done done) {
  queue_.Cancel(*this);
  Schedule(std::move(done));
}

absl::Status Saver::SaveInstead() {
  auto result = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> outcome = result->get_future();
  Restart([result](const absl::Status& status) { result->set_value(Unshared(status)); });
  return outcome.get();
}

void Saver::CheckSavePoints() {
  if (HasReachedSavePoint()) queue_.Request(*this);
}

bool Saver::HasReachedSavePoint() const {
  const Options options = options_();
  std::unique_lock lock(mutex_);
  if (options.save.empty() || status_.saving) return false;
  const std::int64_t now_ms = clock_.SteadyMillis();
  if (failing() && now_ms - attempt_started_ms_ < kRetryDelayMs) return false;
  const std::int64_t seconds = (now_ms - last_success_ms_) / 1000;
  const std::uint64_t saved_changes = status_.saved_changes;
  lock.unlock();  // Counting takes the shard locks.

  const auto changes = static_cast<std::int64_t>(keyspace_.CountChanges() - saved_changes);
  const auto reached = [&](const SavePoint& point) {
    return changes >= point.changes && seconds >= point.seconds;
  };
  // A failure may be refusing writes, and then no save point would ever be reached.
  return failing() || std::ranges::any_of(options.save, reached);
}

SaveStatus Saver::status() const {
  const std::lock_guard lock(mutex_);
  SaveStatus status = status_;
  if (status.saving) {
    status.attempt_started_ms = clock_.NowMillis() - (clock_.SteadyMillis() - attempt_started_ms_);
  }
  return status;
}

bool Saver::Prepare() {
  if (HasReachedSavePoint()) return true;
  const std::lock_guard lock(mutex_);
  return scheduled_;
}

// Whatever was scheduled is served by this save.
bool Saver::Begin(const Image& image, const std::atomic<bool>& /*cancelled*/) {
  image_changes_ = image.changes();
  outdates_aof_ = !aof_.on();
  const std::lock_guard lock(mutex_);
  waiting_for_current_ = std::exchange(waiting_for_next_, {});
  scheduled_ = false;
  status_.saving = true;
  status_.in_background = waiting_for_current_.empty();
  attempt_started_ms_ = clock_.SteadyMillis();
  return true;
}

// Trouble with the AOF's files never fails a save, which may be the only way to keep the data.
absl::Status Saver::Write(Image& image, const std::atomic<bool>& cancelled) {
  const Options options = options_();
  // A start prefers the AOF, so after a power loss that must have all that the snapshot has.
  if (!outdates_aof_) aof_.Flush().IgnoreError();

  SnapshotFile snapshot{.name = options.dbfilename, .is_ahead = outdates_aof_};
  absl::Status recorded;
  const auto expect = [&](const Fingerprint& fingerprint) {
    snapshot.fingerprint = fingerprint.ToString();
    recorded = aof_directory_.ExpectSnapshot(snapshot);
  };
  FOOTFALL_RETURN_IF_ERROR(
      image.WriteFile(files_, options.snapshot_path(), options.rdbcompression, cancelled, expect)
          .status());
  recorded.Update(aof_directory_.AcceptSnapshot(snapshot, clock_.NowMillis()));
  if (!recorded.ok()) spdlog::error("Cannot note the save beside the log: {}", Message(recorded));
  spdlog::info("Saved {} in {} ms", options.snapshot_path().string(),
               clock_.SteadyMillis() - attempt_started_ms_);
  return absl::OkStatus();
}

void Saver::End(const absl::Status& result) {
  if (!result.ok() && !absl::IsCancelled(result)) {
    spdlog::error("Saving failed: {}", Message(result));
  }
  for (const Done& done : Record(result)) done(result);
}

// Returns those to tell of the outcome.
std::vector<Saver::Done> Saver::Record(const absl::Status& result) {
  const std::lock_guard lock(mutex_);
  status_.saving = false;
  std::vector<Done> waiting = std::exchange(waiting_for_current_, {});
  if (absl::IsCancelled(result)) {
    // Restart asks for the save that takes this one's place, and that serves them.
    scheduled_ = true;
    std::ranges::move(waiting, std::back_inserter(waiting_for_next_));
    return {};
  }
  const std::int64_t now_ms = clock_.SteadyMillis();
  status_.last_duration_ms = now_ms - attempt_started_ms_;
  if (result.ok()) {
    status_.last_success_ms = clock_.NowMillis();
    last_success_ms_ = now_ms;
    status_.saved_changes = image_changes_;
    ++status_.successes;
  }
  // Someone who waited is told of a failure, so only one in the background stops writes.
  if (result.ok() || status_.in_background) failing_ = !result.ok();
  return waiting;
}

}  // namespace footfall::persistence
