#pragma once

#include <atomic>
#include <cstdint>

#include "base/clock.h"
#include "data/persistence/snapshot_queue.h"
#include "server/config/live_settings.h"
#include "server/replication/feed.h"

namespace footfall::replication {

// Writes full syncs straight to the replicas that wait for one, as a job of the snapshot queue.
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
  bool Prepare() override { return feed_.IsSnapshotDue(); }
  bool Begin(const persistence::Image& image, const std::atomic<bool>& cancelled) override;
  absl::Status Write(persistence::Image& image, const std::atomic<bool>& cancelled) override;
  void End(const absl::Status& result) override;

  Feed& feed_;
  persistence::SnapshotQueue& queue_;
  const Clock& clock_;
  const config::LiveSettings& settings_;

  // Of the full sync in progress. Only the queue's thread uses them.
  std::int64_t started_ms_ = 0;
  int stream_database_ = 0;
};

}  // namespace footfall::replication
