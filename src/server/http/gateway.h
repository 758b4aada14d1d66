// The front of the HTTP port. It does two things that libmicrohttpd cannot. It speaks TLS with the
// Redis port's own context, so every tls-* setting holds for both alike. And it waits for slow
// clients without a thread each, and drops one of them rather than turn a new client away.
#pragma once

#include <memory>
#include <thread>
#include <vector>

#include <asio/io_context.hpp>

#include "base/status.h"
#include "server/http/daemon.h"
#include "server/net/listener.h"
#include "server/net/tls_context.h"

namespace footfall::http {

class Exchange;

inline constexpr unsigned kMaxConnections = 128;
// The client's socket, and both ends of the one to a daemon.
inline constexpr unsigned kDescriptorsPerConnection = 3;

class Gateway {
 public:
  // Takes the listeners' sockets over, and serves them on a thread of its own.
  static absl::StatusOr<std::unique_ptr<Gateway>> Start(const net::Listeners& listeners,
                                                        const net::LiveTlsContext& tls,
                                                        const Daemon::Handler& handler);

  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  // Cancels the requests that are running, and waits for them.
  ~Gateway();

 private:
  using Acceptor = net::Listener::Acceptor;

  explicit Gateway(const net::LiveTlsContext& tls) : tls_(tls) {}

  void Accept(Acceptor& acceptor);
  void Admit(net::Socket socket);
  bool DropSlowClient();

  const net::LiveTlsContext& tls_;
  std::unique_ptr<Daemon> plain_daemon_;
  std::unique_ptr<Daemon> tls_daemon_;
  asio::io_context io_{1};
  std::vector<Acceptor> acceptors_;
  std::vector<std::shared_ptr<Exchange>> exchanges_;  // Oldest first.
  std::thread thread_;
};

}  // namespace footfall::http
