#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "base/status.h"
#include "server/net/client_socket.h"
#include "server/net/poller.h"

namespace footfall::net {

using HandshakeDone = std::function<void(absl::StatusOr<std::unique_ptr<ClientSocket>>)>;

// Takes a new client through the handshake without blocking the poller's thread, and calls `done`
// once, on that thread. After a failure the socket is closed.
void ShakeHands(std::unique_ptr<ClientSocket> socket, Poller& poller,
                std::chrono::seconds time_limit, HandshakeDone done);

}  // namespace footfall::net
