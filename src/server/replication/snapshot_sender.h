#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/clock.h"
#include "data/persistence/image.h"
#include "server/config/live_settings.h"
#include "server/replication/feed.h"

namespace footfall::replication {

// Writes full syncs straight to the replicas that wait for one, on a thread that it starts when
// first needed. It takes turns with saves and rewrites.
class SnapshotSender {
 public:
  SnapshotSender(Feed& feed, persistence::Image::Source& images, const Clock& clock,
                 const config::LiveSettings& settings)
      : feed_(feed), images_(images), clock_(clock), settings_(settings) {}
  ~SnapshotSender();

  // Starts one if it is due. Any thread may call this.
  void CheckNeed();

 private:
  void Run();
  void Send();

  Feed& feed_;
  persistence::Image::Source& images_;
  const Clock& clock_;
  const config::LiveSettings& settings_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  std::condition_variable woken_;
  bool wanted_ = false;
  std::thread thread_;
};

}  // namespace footfall::replication
