#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <utility>

#include "base/status.h"
#include "server/http/message.h"

struct MHD_Daemon;

namespace footfall::http {

inline constexpr unsigned kMaxConnections = 64;  // For each daemon.

// Serves HTTP on one listening socket, with libmicrohttpd. Each connection has a thread, so a long
// listing delays neither a health check nor any Redis client.
class Daemon {
 public:
  using Handler = std::function<Response(const Request&)>;

  // It takes the socket over. The handler is called on many threads at once.
  static absl::StatusOr<std::unique_ptr<Daemon>> Start(int socket, Handler handler);

  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  // Cancels the requests that are running, and waits for them.
  ~Daemon();

  // For libmicrohttpd's threads, through which no exception may pass.
  Response Handle(Request request) const;

 private:
  explicit Daemon(Handler handler) : handler_(std::move(handler)) {}

  Handler handler_;
  std::atomic<bool> stopping_ = false;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace footfall::http
