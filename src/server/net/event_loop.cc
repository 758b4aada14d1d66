#include "server/net/event_loop.h"

#include <algorithm>
#include <utility>

#include <asio/post.hpp>
#include <spdlog/spdlog.h>

#include "server/net/tls_handshake.h"

namespace footfall::net {
namespace {

std::chrono::seconds HandshakeTimeLimit(const config::Settings& settings) {
  constexpr int kLongestSeconds = 10;
  return std::chrono::seconds(settings.timeout == 0 ? kLongestSeconds
                                                    : std::min(settings.timeout, kLongestSeconds));
}

}  // namespace

EventLoop::EventLoop(const dispatch::Services& services, int index)
    : services_(services),
      dispatcher_(services, index, [this] { ServeAFewOthers(); }),
      thread_([this] { io_.run(); }) {}

void EventLoop::Stop() {
  io_.stop();
  if (thread_.joinable()) thread_.join();
}

void EventLoop::Adopt(Socket socket, sessions::Peer peer, TlsContext tls) {
  ++client_count_;
  ++dispatcher_.statistics().connected_clients;
  asio::post(io_, [this, socket = std::move(socket), peer = std::move(peer),
                   tls = std::move(tls)]() mutable {
    if (tls) return Secure(std::move(socket), peer, tls);
    Open(Transport(std::move(socket)), std::move(peer));
  });
}

void EventLoop::CloseClientsIdleSince(std::int64_t steady_ms) {
  asio::post(io_, [this, steady_ms] {
    for (auto next = connections_.begin(); next != connections_.end();) {
      std::shared_ptr((next++)->second)->CloseIfIdleSince(steady_ms);
    }
  });
}

// Only a few, or clients that never stop sending would keep the script from ever going on.
void EventLoop::ServeAFewOthers() {
  constexpr int kHandlersPerTurn = 4;
  for (int i = 0; i < kHandlersPerTurn; ++i) {
    if (io_.poll_one() == 0) return;
  }
}

void EventLoop::Secure(Socket socket, const sessions::Peer& peer, const TlsContext& tls) {
  ShakeHands(std::move(socket), tls, HandshakeTimeLimit(*services_.settings.Get()),
             [this, peer](absl::StatusOr<Transport> transport) {
               if (transport.ok()) return Open(*std::move(transport), peer);
               spdlog::debug("The TLS handshake with {} failed: {}", peer.address,
                             Message(transport.status()));
               Forget(peer.id);
             });
}

void EventLoop::Open(Transport transport, sessions::Peer peer) {
  const std::int64_t id = peer.id;
  const auto connection = std::make_shared<Connection>(
      std::move(transport), std::move(peer), services_, dispatcher_, outbox_,
      [this, id](sessions::Task task) { Post(id, std::move(task)); }, [this, id] { Forget(id); });
  connections_.emplace(id, connection);
  connection->Start();
}

void EventLoop::Post(std::int64_t client_id, sessions::Task task) {
  asio::post(io_, [this, client_id, task = std::move(task)] {
    const auto found = connections_.find(client_id);
    // The copy keeps the connection alive if the task closes it.
    if (found != connections_.end()) std::shared_ptr(found->second)->Run(task);
  });
}

void EventLoop::Forget(std::int64_t client_id) {
  --client_count_;
  --dispatcher_.statistics().connected_clients;
  connections_.erase(client_id);
}

}  // namespace footfall::net
