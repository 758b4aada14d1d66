#pragma once

#include <sys/socket.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

#include "base/status.h"
#include "server/http/message.h"

struct MHD_Daemon;

namespace footfall::http {

inline constexpr std::size_t kMaxRequestBytes = std::size_t{32} << 10;

// Parses and answers HTTP requests, with libmicrohttpd. Each request has a thread, so a long
// listing delays neither a health check nor any Redis client.
class Daemon {
 public:
  using Handler = std::function<Response(const Request&)>;

  // `is_tls` says how its requests reached the server. The handler is called on many threads at
  // once.
  static absl::StatusOr<std::unique_ptr<Daemon>> Start(bool is_tls, Handler handler);

  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  // Cancels the requests that are running, and waits for them.
  ~Daemon();

  // Takes the socket over, answers one request from it, and closes it.
  void Serve(int socket, const sockaddr* peer, socklen_t peer_size);

  // For libmicrohttpd's threads, through which no exception may pass.
  Response Handle(Request request) const;

 private:
  Daemon(bool is_tls, Handler handler) : is_tls_(is_tls), handler_(std::move(handler)) {}

  bool is_tls_;
  Handler handler_;
  std::atomic<bool> stopping_ = false;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace footfall::http
