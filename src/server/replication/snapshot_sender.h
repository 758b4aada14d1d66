#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "base/clock.h"
#include "data/persistence/snapshot_queue.h"
#include "server/config/live_settings.h"
#include "server/replication/feed.h"

namespace footfall::replication {

// Sends full syncs to the replicas that wait for one, one sync at a time. A job of the snapshot
// queue writes the image to a spool, and a thread of its own passes that on at the replicas' pace.
class SnapshotSender final : public persistence::SnapshotJob {
 public:
  SnapshotSender(Feed& feed, persistence::SnapshotQueue& queue, const Clock& clock,
                 const config::LiveSettings& settings)
      : SnapshotJob(Priority::kFullSync),
        feed_(feed),
        queue_(queue),
        clock_(clock),
        settings_(settings) {}
  ~SnapshotSender() override;

  // Asks for a turn if a full sync is due. Any thread may call this.
  void CheckNeed();

 private:
  bool Prepare() override { return IsDue(); }
  bool Begin(const persistence::Image& image, const std::atomic<bool>& cancelled) override;
  absl::Status Write(persistence::Image& image, const std::atomic<bool>& cancelled) override;
  void End(const absl::Status& /*result*/) override {}  // Send has the last word.

  bool IsDue() const { return !sending_ && feed_.IsSnapshotDue(); }
  void Send(persistence::Spool& spool, std::int64_t started_ms);

  Feed& feed_;
  persistence::SnapshotQueue& queue_;
  const Clock& clock_;
  const config::LiveSettings& settings_;
  std::atomic<bool> sending_ = false;

  // Of the latest full sync. Only the queue's thread uses them.
  int stream_database_ = 0;
  std::jthread thread_;
};

}  // namespace footfall::replication
