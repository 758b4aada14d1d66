// Decides when snapshots are written, and writes them one at a time on its own thread.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/io/file_system.h"
#include "base/status.h"
#include "data/persistence/image.h"
#include "data/persistence/log_directory.h"
#include "data/persistence/log_writer.h"
#include "data/persistence/options.h"

namespace footfall::persistence {

struct SaveStatus {
  bool saving = false;
  bool in_background = false;  // Whether no one waits for the save in progress.
  std::int64_t attempt_started_ms = 0;
  std::int64_t last_duration_ms = -1;
  std::int64_t last_success_ms = 0;  // The start, until there has been one.
  std::uint64_t saved_changes = 0;   // keyspace::Counters::changes as of the file.
  std::uint64_t successes = 0;
};

// Thread-safe. Its mutex comes after the shard locks.
class Saver {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Saver(Image::Source& images, const LogWriter& log, LogDirectory& log_directory,
        io::FileSystem& files, const Clock& clock, const CurrentOptions& options);
  ~Saver();

  // What the keyspace holds now counts as saved. No shard lock may be held.
  void MarkSaved();

  // Cancels the save in progress, and starts no other.
  void Stop();

  // Saves the keyspace as it is now, unless a save or rewrite is in progress. Needs every shard
  // lock.
  bool StartNow();

  // Saves as soon as no save or rewrite is in progress, and then calls `done` on the saver's
  // thread.
  void Schedule(Done done = nullptr);

  // The same, but the save in progress is cancelled. Whoever waited for it gets the new one.
  void Restart(Done done);

  // Restarts and waits. No shard lock may be held.
  absl::Status SaveInstead();

  // Starts a save if a save point has been reached. No shard lock may be held.
  void CheckSavePoints();

  SaveStatus status() const;
  // Whether a background save has failed, and no save has succeeded since.
  bool failing() const { return failing_.load(std::memory_order_relaxed); }

 private:
  void Run();
  bool BeginScheduled();
  bool Begin();
  void Write();
  std::vector<Done> Finish(const absl::Status& result, std::uint64_t changes);

  Image::Source& images_;
  const LogWriter& log_;
  LogDirectory& log_directory_;
  io::FileSystem& files_;
  const Clock& clock_;
  const CurrentOptions& options_;
  std::atomic<bool> failing_ = false;
  std::atomic<bool> cancelled_ = false;

  mutable std::mutex mutex_;
  std::condition_variable work_arrived_;
  SaveStatus status_;
  std::unique_ptr<Image> image_;  // Taken, and not yet picked up by the thread.
  bool outdates_log_ = false;     // The log was off at that instant.
  bool scheduled_ = false;
  bool stopping_ = false;
  std::vector<Done> waiting_for_next_;
  std::vector<Done> waiting_for_current_;

  std::thread thread_;
};

}  // namespace footfall::persistence
