#include "server/net/event_loop.h"

#include <algorithm>
#include <utility>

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
      thread_(&EventLoop::Run, this) {}

void EventLoop::Stop() {
  RequestStop();
  if (thread_.joinable()) thread_.join();
}

void EventLoop::Adopt(Descriptor socket, sessions::Peer peer, TlsContext tls) {
  ++client_count_;
  ++dispatcher_.statistics().connected_clients;
  Post([this, socket = std::move(socket), peer = std::move(peer), tls = std::move(tls)]() mutable {
    auto client = std::make_unique<ClientSocket>(std::move(socket), tls, poller_);
    if (tls) return Secure(std::move(client), peer);
    Open(std::move(client), std::move(peer));
  });
}

void EventLoop::CloseClientsIdleSince(std::int64_t steady_ms) {
  Post([this, steady_ms] {
    for (auto next = connections_.begin(); next != connections_.end();) {
      std::shared_ptr((next++)->second)->CloseIfIdleSince(steady_ms);
    }
  });
}

void EventLoop::Run() {
  while (!poller_.stopped()) Turn(/*may_wait=*/round_.waiting_count() == 0, SIZE_MAX);
}

// Only a few, or clients that never stop sending would keep the script from ever going on.
void EventLoop::ServeAFewOthers() {
  constexpr std::size_t kBatchesPerTurn = 4;
  Turn(/*may_wait=*/false, kBatchesPerTurn);
}

// Reads from every ready client, runs a batch of each, and sends all the replies.
void EventLoop::Turn(bool may_wait, std::size_t max_batches) {
  poller_.Poll(may_wait);
  std::size_t left = std::min(round_.waiting_count(), max_batches);
  while (left > 0 && !poller_.stopped() && round_.ServeNext()) --left;
  if (!poller_.stopped()) round_.SendReplies();
}

void EventLoop::Secure(std::unique_ptr<ClientSocket> socket, const sessions::Peer& peer) {
  ShakeHands(std::move(socket), poller_, HandshakeTimeLimit(*services_.settings.Get()),
             [this, peer](absl::StatusOr<std::unique_ptr<ClientSocket>> secured) {
               if (secured.ok()) return Open(*std::move(secured), peer);
               spdlog::debug("The TLS handshake with {} failed: {}", peer.address,
                             Message(secured.status()));
               Forget(peer.id);
             });
}

void EventLoop::Open(std::unique_ptr<ClientSocket> socket, sessions::Peer peer) {
  const std::int64_t id = peer.id;
  const auto connection = std::make_shared<Connection>(
      std::move(socket), std::move(peer), services_, dispatcher_, poller_, round_,
      [this, id](sessions::Task task) { PostToClient(id, std::move(task)); },
      [this, id] { Forget(id); });
  connections_.emplace(id, connection);
  connection->Start();
}

void EventLoop::PostToClient(std::int64_t client_id, sessions::Task task) {
  Post([this, client_id, task = std::move(task)] {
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
