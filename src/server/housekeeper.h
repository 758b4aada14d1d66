#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

#include "commands/services.h"

namespace footfall::server {

// The thread for the work that no client asks for: expiry, freeing flushed keys, save points,
// idle clients and statistics.
class Housekeeper {
 public:
  explicit Housekeeper(const commands::Services& services);

 private:
  void Run(const std::stop_token& stop);
  void CloseIdleClients(std::int64_t now_ms);

  const commands::Services& services_;
  std::mutex mutex_;
  std::condition_variable_any sleep_;
  std::jthread thread_;
};

}  // namespace footfall::server
