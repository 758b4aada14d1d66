#pragma once

#include <asio/io_context.hpp>

#include "server/dispatch/services.h"
#include "server/net/network.h"

namespace footfall::server {

// Stops the server, unless that would lose data. It runs on the thread of `control`.
class Shutdown {
 public:
  Shutdown(asio::io_context& control, const commands::Services& services, net::Network& network)
      : control_(control), services_(services), network_(network) {}

  // If it succeeds, `control` stops.
  void Attempt(const commands::ShutdownRequest& request);

 private:
  bool WantsSave(const commands::ShutdownRequest& request) const;
  bool LogIsSafeToLeave(const commands::ShutdownRequest& request) const;
  void AttemptAfterScripts(const commands::ShutdownRequest& request);

  asio::io_context& control_;
  const commands::Services& services_;
  net::Network& network_;
};

}  // namespace footfall::server
