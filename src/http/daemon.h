#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "base/status.h"
#include "http/message.h"

struct MHD_Daemon;

namespace footfall::http {

// Serves HTTP on one listening socket, with libmicrohttpd. Each connection has a thread, so a long
// listing delays neither a health check nor any Redis client.
class Daemon {
 public:
  using Handler = std::function<Response(const Request&)>;

  // It takes the socket over. The handler is called on many threads at once.
  static absl::StatusOr<std::unique_ptr<Daemon>> Start(int socket, Handler handler);

  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  // Waits for the handlers that are running.
  ~Daemon();

 private:
  explicit Daemon(Handler handler) : handler_(std::move(handler)) {}

  Handler handler_;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace footfall::http
