// Appends the stream of changes to the AOF's last file, and says when a write may be answered.
//
//   appendfsync  A write is answered once it has been
//   always       synced
//   everysec     written, unless a write from over two seconds ago still waits for its sync
//   no           written
//
// An event loop makes the write(2) itself, which costs less than a hop to another thread. Syncs are
// made on the writer's thread. Either serves all the changes so far: that is the group commit.
//
// A failed write is tried again until it succeeds. A failed sync cannot be, since the system may
// have dropped the data; the file is then broken, and only a rewrite from memory replaces it. The
// same goes for a file that has been removed or replaced, which is checked after every write.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/io/file_system.h"
#include "base/status.h"
#include "data/changes/stream.h"
#include "data/persistence/aof_directory.h"
#include "data/persistence/options.h"

namespace footfall::persistence {

// Thread-safe. Only the accessors and Close may be called under a shard lock.
class AofWriter {
 public:
  using Done = std::function<void(const absl::Status&)>;

  AofWriter(changes::Stream& stream, const AofDirectory& directory, const Clock& clock,
            const CurrentOptions& options);
  ~AofWriter() { Join(); }

  // Whether the AOF holds the data, so that replies to writes have to wait for it.
  bool on() const { return on_; }
  // Whether writes have to be refused.
  bool failing() const { return failing_.load(std::memory_order_relaxed); }
  absl::Status failure() const;
  bool broken() const;
  // Whether it broke because somebody else has changed its files.
  bool displaced() const { return displaced_; }
  std::uint64_t file_bytes() const { return file_bytes_; }

  // True if the changes so far may be answered. If not, `done` is called from some thread once they
  // may be, or with the AOF's failure. They are then kept, and written when the disk recovers.
  bool Commit(changes::Position position, SyncPolicy policy);
  void Await(changes::Position position, Done done);

  // Writes and syncs all that the stream gives.
  absl::Status Flush();

  // Goes on from the stream's cut in `file`. What came before the cut must be durable elsewhere.
  void SwitchTo(std::unique_ptr<io::WritableFile> file, std::uint64_t size_bytes,
                bool has_opening_frame);
  // Goes on past the cut in the same file, if there is one.
  void StayInFile();
  // For a file that the manifest on disk may no longer list.
  void Break(const absl::Status& cause);

  // Flushes and turns the AOF off, on the writer's thread, and then calls `done` there with no lock
  // held. One at a time. After Stop, it may never be called.
  void Close(std::function<void()> done);
  // Flushes and closes the file at once. Writes that wait, now or later, are never answered.
  void Stop();
  // Stops, and waits for the thread.
  void Join();

 private:
  struct Waiter {
    changes::Position position;
    Done done;
  };

  void Run();
  void WritePending();
  absl::Status WriteFrame();
  void CheckFiles();
  absl::Status NoteDisplaced(const std::filesystem::path& path);
  bool SyncIsDue() const;
  void Sync();
  void TurnOff();
  absl::Status CloseFile();
  changes::Position Answerable(SyncPolicy policy) const;
  void AnswerWaiters();
  void SetFailure(const absl::Status& failure);
  void Wake();

  changes::Stream& stream_;
  const AofDirectory& directory_;
  const Clock& clock_;
  const CurrentOptions& options_;
  std::atomic<bool> on_ = false;
  std::atomic<bool> failing_ = false;
  std::atomic<bool> displaced_ = false;

  // The mutexes are taken in this order. Replacing the file needs the first two, so either is
  // enough to use it, and a write does not wait for a sync.
  alignas(64) std::mutex sync_mutex_;

  std::mutex write_mutex_;
  std::unique_ptr<io::WritableFile> file_;
  std::atomic<std::uint64_t> file_bytes_ = 0;  // Of whole frames.
  bool has_opening_frame_ = false;
  std::string frame_;  // Not empty after its write has failed.
  changes::Position frame_end_ = 0;

  mutable std::mutex mutex_;  // Never held during I/O.
  std::condition_variable woken_;
  bool wanted_ = false;
  bool stopped_ = false;
  bool broken_ = false;
  absl::Status failure_;  // Only Unshared copies leave the mutex.
  changes::Position written_ = 0;
  changes::Position synced_ = 0;
  // When the first write was made that the sync in progress covers, and the first that it does not.
  std::optional<std::int64_t> syncing_since_ms_;
  std::optional<std::int64_t> unsynced_since_ms_;
  std::vector<Waiter> waiters_;
  std::function<void()> on_closed_;  // Set while a Close waits for the thread.

  std::thread thread_;
};

}  // namespace footfall::persistence
