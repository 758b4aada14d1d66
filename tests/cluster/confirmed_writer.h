#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <string>

#include "integration/harness/server_process.h"

namespace footfall::test {

// Counts views and visitors on a primary, on its own thread, until that is killed. It waits for
// the replica after each batch.
class ConfirmedWriter {
 public:
  // Returns once some batches are confirmed. The keys start with `prefix`.
  ConfirmedWriter(const ServerProcess& primary, std::string prefix);
  ~ConfirmedWriter() { stopping_ = true; }

  // Call it after the kill. Fails the test unless `server` has every write that WAIT confirmed.
  void ExpectSurvivalOn(const ServerProcess& server);

 private:
  void Write(Client client);

  const std::string prefix_;
  std::atomic<std::int64_t> confirmed_ = 0;
  std::atomic<bool> stopping_ = false;
  std::future<void> writing_;
};

}  // namespace footfall::test
