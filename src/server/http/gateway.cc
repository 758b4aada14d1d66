#include "server/http/gateway.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include <asio/steady_timer.hpp>

#include "server/http/exchange.h"
#include "server/net/address.h"

namespace footfall::http {

absl::StatusOr<std::unique_ptr<Gateway>> Gateway::Start(const net::Listeners& listeners,
                                                        const net::LiveTlsContext& tls,
                                                        const Daemon::Handler& handler) {
  std::unique_ptr<Gateway> self(new Gateway(tls));
  for (const bool is_tls : {false, true}) {
    auto daemon = Daemon::Start(is_tls, handler);
    if (!daemon.ok()) return daemon.status();
    (is_tls ? self->tls_daemon_ : self->plain_daemon_) = *std::move(daemon);
  }
  for (const auto& listener : listeners) {
    std::error_code error;
    const int socket = listener->acceptor().release(error);
    if (!error)
      self->acceptors_.emplace_back(self->io_).assign(listener->protocol(), socket, error);
    if (error) return SystemError(error.value(), listener->name());
  }
  for (Acceptor& acceptor : self->acceptors_) self->Accept(acceptor);
  self->thread_ = std::thread([&io = self->io_] { io.run(); });
  return self;
}

Gateway::~Gateway() {
  io_.stop();
  if (thread_.joinable()) thread_.join();
}

void Gateway::Accept(Acceptor& acceptor) {
  acceptor.async_accept([this, &acceptor](std::error_code error, auto socket) {
    if (!error) {
      Admit(std::move(socket));
      return Accept(acceptor);
    }
    // Out of file descriptors, accepting again at once would spin.
    auto timer = std::make_shared<asio::steady_timer>(io_, std::chrono::milliseconds(250));
    timer->async_wait([this, &acceptor, timer](std::error_code) { Accept(acceptor); });
  });
}

void Gateway::Admit(net::Socket socket) {
  std::error_code error;
  const net::Protocol::endpoint peer = socket.remote_endpoint(error);
  if (!error) socket.non_blocking(true, error);
  if (error || (exchanges_.size() == kMaxConnections && !DropSlowClient())) return;

  const auto answer = [this, peer](int request, bool is_tls) {
    (is_tls ? tls_daemon_ : plain_daemon_)
        ->Serve(request, peer.data(), static_cast<socklen_t>(peer.size()));
  };
  const auto forget = [this](const Exchange& closed) {
    std::erase_if(exchanges_, [&](const auto& exchange) { return exchange.get() == &closed; });
  };
  exchanges_.push_back(std::make_shared<Exchange>(std::move(socket), net::HostOf(peer), tls_.Get(),
                                                  Exchange::Hooks{answer, forget}));
  exchanges_.back()->Start();
}

// The oldest from the host that has the most, so that a host which keeps connecting drops only its
// own. False if the server is waiting for none.
bool Gateway::DropSlowClient() {
  std::map<std::string_view, int> waiting;
  for (const auto& exchange : exchanges_) {
    if (exchange->waits_for_client()) ++waiting[exchange->peer_host()];
  }
  if (waiting.empty()) return false;
  const auto crowding = [&](const auto& exchange) {
    return exchange->waits_for_client() ? waiting[exchange->peer_host()] : 0;
  };
  // The copy keeps it alive while it leaves the list.
  std::shared_ptr(*std::ranges::max_element(exchanges_, {}, crowding))->Close();
  return true;
}

}  // namespace footfall::http
