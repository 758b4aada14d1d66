// Decides when snapshots are written, and writes them as a job of the snapshot queue.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <vector>

#include "base/clock.h"
#include "base/io/file_system.h"
#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/aof_directory.h"
#include "data/persistence/aof_writer.h"
#include "data/persistence/options.h"
#include "data/persistence/snapshot_queue.h"

namespace footfall::persistence {

struct SaveStatus {
  bool saving = false;
  bool in_background = false;           // Whether no one waits for the save in progress.
  std::int64_t attempt_started_ms = 0;  // While saving, by the wall clock as it is set now.
  std::int64_t last_duration_ms = -1;
  std::int64_t last_success_ms = 0;  // By the wall clock. The start, until there has been one.
  std::uint64_t saved_changes = 0;   // keyspace::Counters::changes as of the file.
  std::uint64_t successes = 0;
};

// Thread-safe. Its mutex comes after the shard locks, and before the queue's.
class Saver final : public SnapshotJob {
 public:
  using Done = std::function<void(const absl::Status&)>;

  Saver(SnapshotQueue& queue, keyspace::Keyspace& keyspace, AofWriter& aof,
        AofDirectory& aof_directory, io::FileSystem& files, const Clock& clock,
        const CurrentOptions& options);

  // At the start: so many of the keyspace's changes count as having just been saved.
  void MarkSaved(std::uint64_t changes);

  // Saves the keyspace as it is now, unless the queue is in use. Needs every shard lock.
  bool StartNow();

  // Saves when its turn comes, and then calls `done` on the queue's thread.
  void Schedule(Done done = nullptr);

  // The same, but the save in progress is cancelled. Whoever waited for it gets the new one.
  void Restart(Done done);

  // Restarts and waits. No shard lock may be held.
  absl::Status SaveInstead();

  // Asks for a turn if a save point has been reached. No shard lock may be held.
  void CheckSavePoints();

  SaveStatus status() const;
  // Whether a background save has failed, and no save has succeeded since.
  bool failing() const { return failing_.load(std::memory_order_relaxed); }

 private:
  bool Prepare() override;
  bool Begin(const Image& image, const std::atomic<bool>& cancelled) override;
  absl::Status Write(Image& image, const std::atomic<bool>& cancelled) override;
  void End(const absl::Status& result) override;

  bool HasReachedSavePoint() const;
  std::vector<Done> Record(const absl::Status& result);

  SnapshotQueue& queue_;
  keyspace::Keyspace& keyspace_;
  AofWriter& aof_;
  AofDirectory& aof_directory_;
  io::FileSystem& files_;
  const Clock& clock_;
  const CurrentOptions& options_;
  std::atomic<bool> failing_ = false;

  // Of the save in progress. Only its steps use them, so they need no mutex.
  std::uint64_t image_changes_ = 0;
  bool outdates_aof_ = false;  // The AOF was off at the image's instant.

  mutable std::mutex mutex_;
  SaveStatus status_;
  std::int64_t attempt_started_ms_ = 0;  // These two are by the steady clock.
  std::int64_t last_success_ms_;
  bool scheduled_ = false;
  std::vector<Done> waiting_for_next_;
  std::vector<Done> waiting_for_current_;
};

}  // namespace footfall::persistence
