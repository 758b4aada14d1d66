// Replaces the log with an image of the data, on its own thread. That shortens a log that has
// grown, starts one that has been turned on, and mends one that is broken.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/clock.h"
#include "base/status.h"
#include "data/changes/stream.h"
#include "data/persistence/image.h"
#include "data/persistence/log_directory.h"
#include "data/persistence/log_writer.h"
#include "data/persistence/options.h"

namespace footfall::persistence {

struct RewriteStatus {
  bool scheduled = false;  // It waits for a save to end.
  bool rewriting = false;
  std::int64_t attempt_started_ms = 0;
  std::int64_t last_duration_ms = -1;
  std::uint64_t successes = 0;
  int failures_in_a_row = 0;
  std::uint64_t base_bytes = 0;
  std::uint64_t total_bytes = 0;
};

// Thread-safe. Its mutex comes after the shard locks.
class Rewriter {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Rewriter(Image::Source& images, changes::Stream& stream, LogWriter& writer,
           LogDirectory& directory, io::FileSystem& files, const Clock& clock,
           const CurrentOptions& options);
  ~Rewriter();

  // At the start: goes on with a log that has been loaded. `last` is its last file.
  void Resume(LogDirectory::File last, std::span<const aof::FileSummary> files);

  // Rewrites as soon as no save is in progress. False if a rewrite is.
  bool Schedule();

  // Turns the log on or off as the settings now say. Calls `done` once it is so: at once, or on
  // the rewriter's thread.
  void FollowSettings(Done done);

  // Calls `action` with the log off, and then starts the log afresh if it is wanted. False if the
  // rewriter has been stopped instead. No shard lock may be held.
  bool WithLogOff(absl::FunctionRef<void()> action);
  // Whether the log on disk is still the one from before that, so that a crash would undo it all.
  bool is_behind_data() const { return is_behind_data_.load(std::memory_order_relaxed); }

  // Schedules a rewrite if the log has grown enough, is broken, or has failed to start.
  void CheckNeed();

  // Cancels the rewrite in progress. After Stop, no other starts.
  void Cancel();
  void Stop();

  RewriteStatus status() const;

 private:
  bool WantsLog() const { return options_().appendonly && !suspended_; }
  void NoteIfCaughtUp();
  void Run();
  absl::Status Rewrite(bool log_wanted);
  std::unique_ptr<Image> AwaitImage(bool log_wanted);
  absl::Status ReplaceFiles(Image& image, bool log_wanted);
  absl::StatusOr<aof::Part> StartIncrement();
  absl::Status PublishWithIncrement(aof::Manifest manifest);
  void Finish(const absl::Status& result);
  bool HasOutgrownBase(const Options& options) const;

  Image::Source& images_;
  changes::Stream& stream_;
  LogWriter& writer_;
  LogDirectory& directory_;
  io::FileSystem& files_;
  const Clock& clock_;
  const CurrentOptions& options_;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> suspended_ = false;
  std::atomic<bool> is_behind_data_ = false;

  mutable std::mutex mutex_;
  std::condition_variable work_arrived_;
  RewriteStatus status_;     // Without the bytes of the writer's file.
  bool log_wanted_ = false;  // The setting that the thread last acted on.
  bool stopping_ = false;
  std::int64_t attempt_ended_ms_ = 0;
  std::int64_t retry_delay_ms_ = 0;  // For rewrites that no one asked for.
  std::vector<Done> waiting_;

  std::thread thread_;
};

}  // namespace footfall::persistence
