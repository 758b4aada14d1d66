#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "server/dispatch/request.h"
#include "server/dispatch/services.h"
#include "server/dispatch/statistics.h"
#include "server/sessions/session.h"

namespace footfall::dispatch {

// The threads for reads that may take long, such as breakdowns. On an event loop, one of those
// would hold up all its other clients.
class BackgroundReads {
 public:
  // Its destructor waits for the reads that have begun, and drops the others.
  explicit BackgroundReads(const Services& services);

  // The request must have passed every check, and must need no shard. The session waits for its
  // reply. Call it on the session's thread.
  void Start(sessions::Session& session, const Request& request);

 private:
  struct Job {
    const Command& command;
    std::vector<std::string> words;
    sessions::Session stand_in;  // With what a read, MONITOR and SLOWLOG need of the real one.
  };

  std::shared_ptr<Job> TakeJob(const std::stop_token& stop);
  void Work(const std::stop_token& stop, ThreadCounters& counters);

  const Services& services_;
  std::mutex mutex_;
  std::condition_variable_any has_job_;
  std::deque<std::shared_ptr<Job>> jobs_;  // At most one for each client.
  std::vector<std::jthread> threads_;
};

}  // namespace footfall::dispatch
