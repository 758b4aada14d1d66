#pragma once

#include <asio/io_context.hpp>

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

 private:
  bool WantsSave(const dispatch::ShutdownRequest& request) const;
  bool LogIsSafeToLeave(const dispatch::ShutdownRequest& request) const;
  void AttemptAfterScripts(const dispatch::ShutdownRequest& request);

  asio::io_context& control_;
  const dispatch::Services& services_;
  net::Network& network_;
};

}  // namespace footfall::server
