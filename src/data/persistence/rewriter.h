// Replaces the AOF with an image of the data, as a job of the snapshot queue. That shortens an AOF
// that has grown, starts one that has been turned on, and mends one that is broken.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/clock.h"
#include "base/status.h"
#include "data/changes/stream.h"
#include "data/persistence/aof_directory.h"
#include "data/persistence/aof_writer.h"
#include "data/persistence/options.h"
#include "data/persistence/snapshot_queue.h"

namespace footfall::persistence {

struct RewriteStatus {
  bool scheduled = false;  // It waits for its turn.
  bool rewriting = false;
  std::int64_t attempt_started_ms = 0;  // While rewriting, by the wall clock as it is set now.
  std::int64_t last_duration_ms = -1;
  std::uint64_t successes = 0;
  int failures_in_a_row = 0;
  std::uint64_t base_bytes = 0;
  std::uint64_t total_bytes = 0;
};

// Thread-safe. Its mutex comes after the shard locks, and before the queue's and the writer's.
//
// Turning the AOF off needs no image, so it does not wait in the queue: the writer's thread does
// it. It never overlaps a rewrite.
class Rewriter final : public SnapshotJob {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Rewriter(SnapshotQueue& queue, changes::Stream& stream, AofWriter& writer,
           AofDirectory& directory, io::FileSystem& files, const Clock& clock,
           const CurrentOptions& options);

  // At the start: goes on with an AOF that has been loaded. `last` is its last file.
  void Resume(AofDirectory::File last, std::span<const aof::FileSummary> files);

  // Rewrites when its turn comes. False if a rewrite is in progress.
  bool Schedule();

  // Turns the AOF on or off as the settings now say. Calls `done` once it is so, from any thread
  // and with the mutex held, so `done` may only pass the result on.
  void FollowSettings(Done done);

  // Calls `action` with the AOF off, and then starts the AOF afresh if it is wanted. False if the
  // queue has been stopped instead. No shard lock may be held.
  bool WithAofOff(absl::FunctionRef<void()> action);
  // Whether the AOF on disk is still the one from before that, so that a crash would undo it all.
  bool is_behind_data() const { return is_behind_data_.load(std::memory_order_relaxed); }

  // Schedules a rewrite if the AOF has grown enough, is broken, or has failed to start.
  void CheckNeed();

  // Cancels the rewrite that is waiting or in progress. Call it after stopping the queue, too.
  void Cancel();

  RewriteStatus status() const;

 private:
  bool Prepare() override;
  bool Begin(const Image& image, const std::atomic<bool>& cancelled) override;
  absl::Status Write(Image& image, const std::atomic<bool>& cancelled) override;
  void End(const absl::Status& result) override;

  absl::Status ReplaceFiles(Image& image, const std::atomic<bool>& cancelled);
  absl::Status PublishWithIncrement(aof::Manifest& manifest);

  // These need the mutex.
  void Follow(Done done);
  void Advance();
  void CancelRewrite();
  void Answer(std::vector<Done>& waiting, const absl::Status& result);
  void NoteIfCaughtUp();
  bool HasOutgrownBase(const Options& options) const;

  SnapshotQueue& queue_;
  changes::Stream& stream_;
  AofWriter& writer_;
  AofDirectory& directory_;
  io::FileSystem& files_;
  const Clock& clock_;
  const CurrentOptions& options_;
  std::atomic<bool> is_behind_data_ = false;

  mutable std::mutex mutex_;
  std::condition_variable answered_;
  RewriteStatus status_;     // Without the bytes of the writer's file.
  bool suspended_ = false;   // By WithAofOff.
  bool aof_wanted_ = false;  // appendonly as last followed, unless it is suspended.
  bool keeps_aof_ = false;   // `aof_wanted_` as of Begin. Write may read it without the mutex.
  bool closing_ = false;
  std::int64_t attempt_started_ms_ = 0;  // These two are by the steady clock.
  std::int64_t attempt_ended_ms_ = 0;
  std::int64_t retry_delay_ms_ = 0;        // For rewrites that no one asked for.
  std::vector<Done> waiting_for_switch_;   // For the AOF to be as `aof_wanted_` says.
  std::vector<Done> waiting_for_rewrite_;  // For the result of the rewrite that starts the AOF.
};

}  // namespace footfall::persistence
