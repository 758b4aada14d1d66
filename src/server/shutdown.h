#pragma once

#include <cstdint>
#include <vector>

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>

#include "server/dispatch/services.h"
#include "server/net/network.h"

namespace footfall::server {

// Stops the server, unless that would lose data. It runs on the thread of `control`.
class Shutdown {
 public:
  Shutdown(asio::io_context& control, const dispatch::Services& services, net::Network& network)
      : control_(control), services_(services), network_(network) {}

  // If it succeeds, `control` stops.
  void Attempt(const dispatch::ShutdownRequest& request);
  // A second signal ends the wait for replicas.
  void OnSignal() { Attempt({.now = !waiting_.empty()}); }
  // False unless it was waiting for replicas.
  bool Abort();

 private:
  bool PauseWrites();
  void AwaitReplicas();
  void Finish(const dispatch::ShutdownRequest& request);
  void GiveUp();
  bool WantsSave(const dispatch::ShutdownRequest& request) const;
  bool LogIsSafeToLeave(const dispatch::ShutdownRequest& request) const;
  void AttemptAfterScripts(const dispatch::ShutdownRequest& request);

  asio::io_context& control_;
  const dispatch::Services& services_;
  net::Network& network_;

  std::vector<dispatch::ShutdownRequest> waiting_;  // For replicas, with writes paused.
  std::int64_t deadline_ms_ = 0;
  asio::steady_timer timer_{control_};
};

}  // namespace footfall::server
