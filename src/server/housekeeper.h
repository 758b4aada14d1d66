#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "data/changes/journal.h"
#include "data/keyspace/clock_guard.h"
#include "data/series/row_tidier.h"
#include "server/dispatch/services.h"

namespace footfall::net {
class Network;
}  // namespace footfall::net

namespace footfall::server {

// The thread for the work that no client asks for: expiry, eviction, freeing flushed keys, packing
// rows, starting saves and rewrites, idle clients, replicas' time limits and statistics.
class Housekeeper {
 public:
  // `on_memory_freed` is called when the keyspace has shrunk by several megabytes.
  Housekeeper(const dispatch::Services& services, net::Network& network,
              std::function<void()> on_memory_freed);

 private:
  void Run(const std::stop_token& stop);
  bool RemoveSomeKeys(bool is_first_of_round);
  void FreeMemory();
  void TidyRows();
  void CloseIdleClients();

  const dispatch::Services& services_;
  net::Network& network_;
  const std::function<void()> on_memory_freed_;
  changes::Journal journal_;
  keyspace::ClockGuard clock_guard_{services_.keyspace, services_.clock};
  series::RowTidier row_tidier_{services_.keyspace};
  std::size_t peak_bytes_ = 0;    // Since that was last called.
  std::size_t merged_bytes_ = 0;  // Of rows, since then too.
  std::mutex mutex_;
  std::condition_variable_any sleep_;
  std::jthread thread_;
};

}  // namespace footfall::server
