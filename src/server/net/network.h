#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <vector>

#include <absl/functional/function_ref.h>

#include "server/dispatch/services.h"
#include "server/net/listener.h"
#include "server/net/socket.h"
#include "server/net/tls_context.h"

namespace footfall::net {

class EventLoop;

// Accepts clients and shares them out among the event loops. It is used from the thread that runs
// the listeners' io_context.
class Network {
 public:
  // Starts one event loop for each of the statistics' threads. `tls` serves the TLS listeners.
  Network(Listeners listeners, const LiveTlsContext& tls, const dispatch::Services& services);
  ~Network();

  // These two may be called from any thread.
  void PostToEachLoop(const std::function<void()>& task);
  void CloseClientsIdleSince(std::int64_t steady_ms);

  // Waits for the event loops to end.
  void Stop();

  // Calls `action` while no command is running, other than a script that is over its time limit.
  // If it returns true, no client is served again.
  void PauseFor(absl::FunctionRef<bool()> action);

 private:
  void Accept(Listener& listener);
  void AcceptLater(Listener& listener, std::error_code cause);
  void RefuseWaitingClients(Listener& listener);
  void HoldSpareDescriptor();
  // Both take over the descriptor.
  void Admit(int descriptor, const Protocol::endpoint& remote, const Listener& listener);
  void Refuse(int descriptor, const Listener& listener);

  const dispatch::Services& services_;
  std::vector<std::unique_ptr<EventLoop>> loops_;
  Listeners listeners_;
  // Given up for a moment when no other is left, to accept clients only to refuse them.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spare_descriptor_{nullptr, std::fclose};
  bool accept_failure_logged_ = false;
  std::int64_t last_client_id_ = 0;
  const LiveTlsContext& tls_;
};

}  // namespace footfall::net
