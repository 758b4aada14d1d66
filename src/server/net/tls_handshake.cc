#include "server/net/tls_handshake.h"

#include <memory>
#include <utility>

#include <asio/steady_timer.hpp>

namespace footfall::net {
namespace {

// Kept alive by its wait on the socket.
class Handshake : public std::enable_shared_from_this<Handshake> {
 public:
  using Done = std::function<void(absl::StatusOr<Transport>)>;

  Handshake(Socket socket, const TlsContext& context, Done done)
      : socket_(std::move(socket)),
        tls_(std::make_unique<TlsSession>(context, socket_.native_handle())),
        timer_(socket_.get_executor()),
        done_(std::move(done)) {}

  void Start(std::chrono::seconds time_limit) {
    timer_.expires_after(time_limit);
    timer_.async_wait([weak = weak_from_this()](std::error_code) {
      std::error_code ignored;
      if (const auto self = weak.lock()) self->socket_.close(ignored);
    });
    Continue();
  }

 private:
  void Continue() {
    if (!socket_.is_open()) return done_(Error("it took too long"));
    switch (tls_->Handshake()) {
      case TlsSession::Next::kProceed:
        return done_(Transport(std::move(socket_), std::move(tls_)));
      case TlsSession::Next::kAwaitInput:
        return ContinueAfter(Socket::wait_read);
      case TlsSession::Next::kAwaitRoom:
        return ContinueAfter(Socket::wait_write);
      case TlsSession::Next::kEnded:
        return done_(Error("{}", tls_->failure().empty() ? "the client left" : tls_->failure()));
    }
  }

  void ContinueAfter(Socket::wait_type event) {
    socket_.async_wait(event, [self = shared_from_this()](std::error_code) { self->Continue(); });
  }

  Socket socket_;
  std::unique_ptr<TlsSession> tls_;
  asio::steady_timer timer_;
  Done done_;
};

}  // namespace

void ShakeHands(Socket socket, const TlsContext& context, std::chrono::seconds time_limit,
                std::function<void(absl::StatusOr<Transport>)> done) {
  std::make_shared<Handshake>(std::move(socket), context, std::move(done))->Start(time_limit);
}

}  // namespace footfall::net
