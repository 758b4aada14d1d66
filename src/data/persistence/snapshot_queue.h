// The keyspace allows one snapshot at a time, so saves, AOF rewrites and full syncs take turns, on
// this queue's thread. The waiting job of highest priority goes next, unless the one that has
// waited longest has been passed over twice. So none starves.
//
// Locks are taken in this order: the shards, a job's own mutex, the queue's mutex. The queue never
// calls a job with its mutex held, so a job may hold the others when it calls the queue.
#pragma once

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "base/clock.h"
#include "base/io/file_system.h"
#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/image.h"
#include "data/persistence/options.h"
#include "data/persistence/spool.h"

namespace footfall::persistence {

// The steps of a job's turn, in order. A step that returns false ends the turn. They are called on
// the queue's thread with no lock held, except for Begin.
class SnapshotJob {
 public:
  // Highest first. The data's safety comes before a replica, which may also be slow to read.
  enum class Priority { kSave, kRewrite, kFullSync };

  explicit SnapshotJob(Priority priority) : priority_(priority) {}
  virtual ~SnapshotJob() = default;

  Priority priority() const { return priority_; }

  // False if the need has passed while the job waited.
  virtual bool Prepare() = 0;
  // Called at the image's instant, with every shard lock held. A job that cancels under its own
  // mutex can check `cancelled` under that mutex here, so that it never begins afterwards.
  virtual bool Begin(const Image& image, const std::atomic<bool>& cancelled) = 0;
  virtual absl::Status Write(Image& image, const std::atomic<bool>& cancelled) = 0;
  // The image has gone, so whoever is told of the result finds the queue free for StartNow.
  virtual void End(const absl::Status& result) = 0;

 private:
  const Priority priority_;
};

// Thread-safe. A job may be destroyed only after Await or Join.
class SnapshotQueue {
 public:
  SnapshotQueue(keyspace::Keyspace& keyspace, const ScriptStore& scripts, io::FileSystem& files,
                const Clock& clock, const CurrentOptions& options);
  ~SnapshotQueue() { Join(); }

  // Gives the job a turn, with an image from after this call. One turn serves all the requests that
  // come before it.
  void Request(SnapshotJob& job);
  // Takes the image and calls Begin at once, which must not refuse. False if any job is waiting or
  // has its turn. Needs every shard lock, and the job's mutex must not be held.
  bool StartNow(SnapshotJob& job);
  // Withdraws the job's request, and sets `cancelled` if it has its turn.
  void Cancel(const SnapshotJob& job);
  // Cancels every job, and starts no other.
  void Stop();

  // These block, so no lock may be held.
  void Await(const SnapshotJob& job);  // Until it neither waits nor runs.
  void Join();                         // Stops, and waits for the thread.

  // For a job that writes to a slow reader, so that it holds up no other. One at a time.
  std::unique_ptr<Spool> NewSpool(const SnapshotJob& job);

  // Whether another job has its turn.
  bool Blocks(const SnapshotJob& job) const;
  bool stopped() const;

 private:
  struct Waiting {
    SnapshotJob* job;
    int times_passed_over = 0;
  };

  void Run();
  std::optional<absl::Status> RunTurn(SnapshotJob& job, std::unique_ptr<Image> image);

  // These need the mutex.
  SnapshotJob* PopNext();
  bool IsWaiting(const SnapshotJob& job) const;
  void Withdraw(const SnapshotJob& job);

  keyspace::Keyspace& keyspace_;
  const ScriptStore& scripts_;
  io::FileSystem& files_;
  const Clock& clock_;
  const CurrentOptions& options_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Waiting> waiting_;         // Oldest first.
  SnapshotJob* current_ = nullptr;       // Has its turn, and so the right to an image.
  const SnapshotJob* ending_ = nullptr;  // Is in End.
  std::unique_ptr<Image> handed_over_;   // By StartNow, for the thread to write.
  std::atomic<bool> cancelled_ = false;  // Of the current job. Changed only under the mutex.
  bool stopped_ = false;

  std::thread thread_;
};

}  // namespace footfall::persistence
