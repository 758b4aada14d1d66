#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "base/status.h"
#include "server/config/address.h"
#include "server/config/live_settings.h"
#include "server/remote/dialer.h"
#include "server/remote/reply.h"

namespace footfall::remote {

// Asks the other nodes of a cluster, and holds no thread for a question that waits. It logs in as a
// replica would, and keeps its connections for the next question. Thread-safe.
//
// Each connection carries one question at a time, so a slow one holds up no other, and two that are
// asked together may arrive in either order.
class Peers {
 public:
  // An error reply is a reply. A failure is kDeadlineExceeded if the node was silent, and otherwise
  // kUnavailable. In both cases the node may have run the command.
  using Answer = absl::StatusOr<Reply>;
  using Done = std::function<void(const Answer&)>;

  Peers(const config::LiveSettings& settings, TlsSource tls);
  ~Peers();

  // `done` is called once, on this object's own thread, and must not block.
  void Ask(const config::Address& node, const std::vector<std::string>& command,
           std::chrono::milliseconds patience, Done done);
  // For a thread that has nothing else to do.
  std::future<Answer> Ask(const config::Address& node, const std::vector<std::string>& command,
                          std::chrono::milliseconds patience);

  // Fails every question that waits, and from then on each new one at once, on the caller's thread.
  void Stop();

 private:
  class Pool;

  const std::unique_ptr<Pool> pool_;
};

}  // namespace footfall::remote
