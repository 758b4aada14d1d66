#pragma once

#include <memory>
#include <string>
#include <vector>

#include <asio/basic_socket_acceptor.hpp>
#include <asio/io_context.hpp>

#include "base/status.h"
#include "server/config/settings.h"
#include "server/net/socket.h"

namespace footfall::net {

// A listening socket. A Unix socket's file is removed with it.
class Listener {
 public:
  using Acceptor = asio::basic_socket_acceptor<Protocol, asio::io_context::executor_type>;

  Listener(asio::io_context& io, const Protocol::endpoint& endpoint, std::string name,
           bool is_tls = false);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  std::error_code Listen(const config::Settings& settings);

  // "127.0.0.1:6379", "[::1]:6379" or a path.
  const std::string& name() const { return name_; }
  Protocol protocol() const { return endpoint_.protocol(); }
  bool is_tcp() const { return protocol().family() != AF_UNIX; }
  bool is_tls() const { return is_tls_; }
  Acceptor& acceptor() { return acceptor_; }

 private:
  Acceptor acceptor_;
  Protocol::endpoint endpoint_;
  std::string name_;
  bool is_tls_;
  bool owns_file_ = false;
};

using Listeners = std::vector<std::unique_ptr<Listener>>;

// Listens wherever the settings say, which must be somewhere.
absl::StatusOr<Listeners> OpenListeners(asio::io_context& io, const config::Settings& settings);

// The same addresses at http-port, or none if that is 0.
absl::StatusOr<Listeners> OpenHttpListeners(asio::io_context& io, const config::Settings& settings);

}  // namespace footfall::net
