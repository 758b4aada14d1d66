#include "server/net/tls_handshake.h"

#include <string_view>
#include <utility>

namespace footfall::net {
namespace {

class Handshake final : public Watcher {
 public:
  Handshake(std::unique_ptr<ClientSocket> socket, HandshakeDone done)
      : socket_(std::move(socket)), done_(std::move(done)) {}

  void OnReady(Events) override {
    TlsSession& tls = *socket_->tls();
    switch (tls.Handshake()) {
      case TlsSession::Next::kProceed:
        return std::exchange(done_, nullptr)(std::move(socket_));
      case TlsSession::Next::kAwaitInput:
        return Await(kInput);
      case TlsSession::Next::kAwaitRoom:
        return Await(kRoom);
      case TlsSession::Next::kEnded:
        return Fail(tls.failure().empty() ? "the client left" : tls.failure());
    }
  }

  // It does nothing once the handshake is over.
  void Fail(std::string_view why) {
    if (!done_) return;
    absl::Status failure = Error("{}", why);
    std::exchange(socket_, nullptr)->Close();
    std::exchange(done_, nullptr)(std::move(failure));
  }

 private:
  void Await(Events events) {
    if (!socket_->Await(events, *this)) Fail("the system cannot watch another socket");
  }

  std::unique_ptr<ClientSocket> socket_;
  HandshakeDone done_;
};

}  // namespace

void ShakeHands(std::unique_ptr<ClientSocket> socket, Poller& poller,
                std::chrono::seconds time_limit, HandshakeDone done) {
  auto handshake = std::make_unique<Handshake>(std::move(socket), std::move(done));
  handshake->OnReady(kInput);
  // The timer owns it.
  poller.PostAfter(time_limit, [own = std::move(handshake)] { own->Fail("it took too long"); });
}

}  // namespace footfall::net
