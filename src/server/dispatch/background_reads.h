#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "server/dispatch/request.h"
#include "server/dispatch/services.h"
#include "server/dispatch/statistics.h"
#include "server/gathering/budget.h"
#include "server/gathering/peer_queue.h"
#include "server/sessions/session.h"

namespace footfall::dispatch {

// The threads for reads that may take long, such as breakdowns. On an event loop, one of those
// would hold up all its other clients. A read that waits for other nodes holds none of them.
class BackgroundReads {
 public:
  // Its destructor waits for the steps that have begun, and drops the reads. Stop the peers first.
  explicit BackgroundReads(const Services& services);

  // The request must have passed every check, and must need no shard. The session waits for its
  // reply. Call it on the session's thread.
  void Start(sessions::Session& session, const Request& request);

  // For the questions of all reads, on whatever thread they run.
  gathering::PeerQueue& peer_queue() { return peer_queue_; }
  gathering::Budget& budget() { return budget_; }

  // For a read that holds its own thread while it waits for other nodes, as the dashboard's do.
  // False if too many do so already, and then the wait is not to be ended.
  bool BeginWaitOnOwnThread();
  void EndWaitOnOwnThread();

 private:
  struct Job;
  using JobPtr = std::shared_ptr<Job>;
  using Time = std::chrono::steady_clock::time_point;

  // It goes ahead of the reads that have not begun, since it holds memory.
  void Resume(JobPtr job, std::chrono::milliseconds pause);
  JobPtr TakeJob(const std::stop_token& stop);
  void Work(const std::stop_token& stop, ThreadCounters& counters);

  const Services& services_;
  gathering::PeerQueue peer_queue_;
  gathering::Budget budget_;
  std::mutex mutex_;
  int waits_on_own_threads_ = 0;
  std::condition_variable_any has_job_;
  // Together, at most one for each client.
  std::deque<JobPtr> new_jobs_;
  std::multimap<Time, JobPtr> begun_jobs_;  // By when they are due.
  std::vector<std::jthread> threads_;
};

}  // namespace footfall::dispatch
