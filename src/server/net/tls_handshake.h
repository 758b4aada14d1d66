#pragma once

#include <chrono>
#include <functional>

#include "base/status.h"
#include "server/net/socket.h"
#include "server/net/tls_context.h"
#include "server/net/transport.h"

namespace footfall::net {

// Takes a new client through the handshake without blocking the thread that runs `socket`, and
// calls `done` once, on that thread. After a failure the socket is closed.
void ShakeHands(Socket socket, const TlsContext& context, std::chrono::seconds time_limit,
                std::function<void(absl::StatusOr<Transport>)> done);

}  // namespace footfall::net
