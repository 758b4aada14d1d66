#include "server/net/network.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <future>
#include <latch>
#include <utility>

#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "server/dispatch/statistics.h"
#include "server/net/address.h"
#include "server/net/event_loop.h"

namespace footfall::net {
namespace {

constexpr auto kAcceptRetryDelay = std::chrono::milliseconds(250);

// Hands up to `most` new sockets to `take`. Asio's accept would register each with this thread
// first, only for it to move to a loop.
std::error_code AcceptWaiting(Listener& listener, std::int64_t most,
                              absl::FunctionRef<void(int, const Protocol::endpoint&)> take) {
  for (; most > 0; --most) {
    Protocol::endpoint remote;
    auto size = static_cast<socklen_t>(remote.capacity());
    const int descriptor = accept4(listener.acceptor().native_handle(), remote.data(), &size,
                                   SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor >= 0) {
      remote.resize(size);
      take(descriptor, remote);
    } else if (errno == EAGAIN) {
      break;
    } else if (errno != ECONNABORTED && errno != EPROTO && errno != EINTR) {
      return {errno, std::system_category()};
    }
  }
  return {};
}

// These only tune the connection, so it is served even if they fail.
void TuneTcp(Socket& socket, int keepalive_seconds) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  if (keepalive_seconds == 0) return;
  constexpr int kProbes = 3;
  constexpr int kLongestSecondsInLinux = 32767;
  const int seconds = std::min(keepalive_seconds, kLongestSecondsInLinux);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, seconds);
  set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(seconds / kProbes, 1));
  set(IPPROTO_TCP, TCP_KEEPCNT, kProbes);
}

}  // namespace

Network::Network(Listeners listeners, const LiveTlsContext& tls, const dispatch::Services& services)
    : services_(services), listeners_(std::move(listeners)), tls_(tls) {
  for (int index = 0; index < services.statistics.thread_count(); ++index) {
    loops_.push_back(std::make_unique<EventLoop>(services, index));
  }
  HoldSpareDescriptor();
  for (const auto& listener : listeners_) Accept(*listener);
}

// The loops post to each other, so all must have ended before any is destroyed.
Network::~Network() { Stop(); }

void Network::Stop() {
  for (const auto& loop : loops_) loop->Stop();
}

void Network::PostToEachLoop(const std::function<void()>& task) {
  for (const auto& loop : loops_) asio::post(loop->io(), task);
}

void Network::CloseClientsIdleSince(std::int64_t steady_ms) {
  for (const auto& loop : loops_) loop->CloseClientsIdleSince(steady_ms);
}

void Network::PauseFor(absl::FunctionRef<bool()> action) {
  const auto paused = std::make_shared<std::latch>(loops_.size());
  std::promise<void> resume;
  const std::shared_future<void> resumed = resume.get_future();
  for (const auto& loop : loops_) {
    asio::post(loop->io(), [&own = *loop, paused, resumed] {
      own.SendReplies();
      paused->count_down();
      resumed.wait();
    });
  }
  paused->wait();
  if (action()) {
    for (const auto& loop : loops_) loop->io().stop();
  }
  resume.set_value();
}

void Network::Accept(Listener& listener) {
  listener.acceptor().async_wait(Socket::wait_read, [this, &listener](std::error_code error) {
    constexpr int kMostAtOnce = 64;
    const auto admit = [&](int descriptor, const Protocol::endpoint& remote) {
      accept_failure_logged_ = false;
      Admit(descriptor, remote, listener);
    };
    if (!error) error = AcceptWaiting(listener, kMostAtOnce, admit);
    error ? AcceptLater(listener, error) : Accept(listener);
  });
}

// Out of file descriptors, accepting again at once would spin.
void Network::AcceptLater(Listener& listener, std::error_code cause) {
  if (!std::exchange(accept_failure_logged_, true)) {
    spdlog::warn("Cannot accept a client on {}: {}", listener.name(), cause.message());
  }
  if (cause.value() == EMFILE || cause.value() == ENFILE) RefuseWaitingClients(listener);
  auto timer =
      std::make_shared<asio::steady_timer>(listener.acceptor().get_executor(), kAcceptRetryDelay);
  timer->async_wait([this, &listener, timer](std::error_code) { Accept(listener); });
}

// They would otherwise wait without a word for as long as the shortage lasts.
void Network::RefuseWaitingClients(Listener& listener) {
  spare_descriptor_.reset();
  AcceptWaiting(listener, services_.settings.Get()->tcp_backlog + std::int64_t{1},
                [&](int descriptor, const auto& /*remote*/) { Refuse(descriptor, listener); });
  HoldSpareDescriptor();
}

// A TLS client is not told, as that would take a handshake.
void Network::Refuse(int descriptor, const Listener& listener) {
  constexpr std::string_view kFull = "-ERR max number of clients reached\r\n";
  ++services_.statistics.rejected_connections;
  if (!listener.is_tls()) send(descriptor, kFull.data(), kFull.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  close(descriptor);
}

void Network::HoldSpareDescriptor() { spare_descriptor_.reset(std::fopen("/dev/null", "re")); }

void Network::Admit(int descriptor, const Protocol::endpoint& remote, const Listener& listener) {
  const auto settings = services_.settings.Get();
  dispatch::Statistics& statistics = services_.statistics;
  if (std::cmp_greater_equal(statistics.connected_clients.load(), settings->maxclients))
    return Refuse(descriptor, listener);

  EventLoop& loop = **std::ranges::min_element(loops_, {}, &EventLoop::client_count);
  Socket socket(loop.io());
  Protocol::endpoint local;
  std::error_code error;
  socket.assign(remote.protocol(), descriptor, error);
  if (error) close(descriptor);
  if (!error) socket.non_blocking(true, error);
  if (!error) local = socket.local_endpoint(error);
  if (error) return spdlog::warn("Cannot serve a client: {}", error.message());
  if (listener.is_tcp()) TuneTcp(socket, settings->tcp_keepalive);
  ++statistics.accepted_connections;

  sessions::Peer peer{.id = ++last_client_id_,
                      .descriptor = descriptor,
                      .is_tls = listener.is_tls(),
                      .connected_ms = services_.clock.SteadyMillis()};
  if (listener.is_tcp()) {
    peer.address = NameOf(remote);
    peer.local_address = NameOf(local);
    peer.is_local = IsLoopback(remote);
  } else {
    peer.address = peer.local_address = listener.name() + ":0";
    peer.is_unix = true;
  }
  loop.Adopt(std::move(socket), std::move(peer), listener.is_tls() ? tls_.Get() : nullptr);
}

}  // namespace footfall::net
