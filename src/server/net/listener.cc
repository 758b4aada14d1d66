#include "server/net/listener.h"

#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <spdlog/spdlog.h>

#include "server/net/address.h"

namespace footfall::net {
namespace {

using asio::ip::tcp;

absl::Status CannotListen(std::string_view where, std::string_view why) {
  return Error("cannot listen on {}: {}", where, why);
}

// This machine lacks the address or its family, as opposed to someone else holding the port.
bool IsUnavailable(std::error_code error) {
  return error.value() == EADDRNOTAVAIL || error.value() == EAFNOSUPPORT ||
         error.value() == EPROTONOSUPPORT;
}

// `host` is in the syntax of the bind setting.
absl::Status ListenOnHost(asio::io_context& io, const config::Settings& settings, std::string host,
                          bool is_tls, Listeners& listeners) {
  const bool optional = host.starts_with('-');
  if (optional) host.erase(0, 1);
  if (host == "*") host = "0.0.0.0";
  if (host == "::*") host = "::";

  const int port = is_tls ? settings.tls_port : settings.port;
  if (port == 0) return absl::OkStatus();
  std::error_code error;
  const auto found =
      tcp::resolver(io).resolve(host, std::to_string(port), tcp::resolver::numeric_service, error);
  if (error && !optional) return CannotListen(host, error.message());

  // A name can stand for an address of a family that this machine lacks.
  const bool may_skip = optional || found.size() > 1;
  for (const auto& entry : found) {
    auto listener =
        std::make_unique<Listener>(io, entry.endpoint(), NameOf(entry.endpoint()), is_tls);
    const auto same_name = [&](const auto& other) { return other->name() == listener->name(); };
    if (std::ranges::any_of(listeners, same_name)) continue;
    error = listener->Listen(settings);
    if (!error) {
      listeners.push_back(std::move(listener));
    } else if (may_skip && IsUnavailable(error)) {
      spdlog::info("Not listening on {}: {}", listener->name(), error.message());
    } else {
      return CannotListen(listener->name(), error.message());
    }
  }
  return absl::OkStatus();
}

// A server that was killed leaves its socket's file behind. Any other file is not ours to remove.
void RemoveIfAbandoned(asio::io_context& io,
                       const asio::local::stream_protocol::endpoint& endpoint) {
  std::error_code error;
  if (!std::filesystem::is_socket(endpoint.path(), error)) return;
  asio::local::stream_protocol::socket(io).connect(endpoint, error);
  if (error == asio::error::connection_refused) unlink(endpoint.path().c_str());
}

absl::Status ListenOnPath(asio::io_context& io, const config::Settings& settings,
                          Listeners& listeners) {
  const std::string& path = settings.unixsocket;
  if (path.size() >= sizeof(sockaddr_un::sun_path))
    return CannotListen(path, "the path is too long");
  const asio::local::stream_protocol::endpoint endpoint(path);
  RemoveIfAbandoned(io, endpoint);
  listeners.push_back(std::make_unique<Listener>(io, endpoint, path));
  const std::error_code error = listeners.back()->Listen(settings);
  return error ? CannotListen(path, error.message()) : absl::OkStatus();
}

}  // namespace

Listener::Listener(asio::io_context& io, const Protocol::endpoint& endpoint, std::string name,
                   bool is_tls)
    : acceptor_(io), endpoint_(endpoint), name_(std::move(name)), is_tls_(is_tls) {}

Listener::~Listener() {
  if (owns_file_) unlink(name_.c_str());
}

std::error_code Listener::Listen(const config::Settings& settings) {
  std::error_code error;
  acceptor_.open(endpoint_.protocol(), error);
  if (!error && is_tcp()) acceptor_.set_option(Acceptor::reuse_address(true), error);
  if (!error && endpoint_.protocol().family() == AF_INET6) {
    acceptor_.set_option(asio::ip::v6_only(true), error);
  }
  if (!error) acceptor_.bind(endpoint_, error);
  if (error) return error;

  owns_file_ = !is_tcp();
  // Before listening, so that nobody connects under the wrong permissions.
  if (owns_file_ && settings.unixsocketperm != 0 &&
      chmod(name_.c_str(), settings.unixsocketperm) != 0) {
    return {errno, std::generic_category()};
  }
  acceptor_.listen(settings.tcp_backlog, error);
  if (!error) acceptor_.non_blocking(true, error);
  return error;
}

absl::StatusOr<Listeners> OpenListeners(asio::io_context& io, const config::Settings& settings) {
  if (settings.port != 0 && settings.port == settings.tls_port) {
    return Error("port and tls-port are both {}: change one, or set port to 0", settings.port);
  }
  Listeners listeners;
  for (const bool is_tls : {false, true}) {
    for (const std::string& host : settings.bind) {
      FOOTFALL_RETURN_IF_ERROR(ListenOnHost(io, settings, host, is_tls, listeners));
    }
  }
  if (!settings.unixsocket.empty()) FOOTFALL_RETURN_IF_ERROR(ListenOnPath(io, settings, listeners));
  if (listeners.empty())
    return Error("nowhere to listen: set bind and port or tls-port, or unixsocket");
  return listeners;
}

absl::StatusOr<Listeners> OpenHttpListeners(asio::io_context& io,
                                            const config::Settings& settings) {
  if (settings.http_port == 0) return Listeners();
  auto listeners = OpenListeners(
      io, {.bind = settings.bind, .port = settings.http_port, .tcp_backlog = settings.tcp_backlog});
  if (!listeners.ok()) return Annotate(listeners.status(), "http-port");
  return listeners;
}

}  // namespace footfall::net
