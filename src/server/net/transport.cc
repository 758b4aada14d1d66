#include "server/net/transport.h"

#include <poll.h>

#include <asio/post.hpp>

namespace footfall::net {

bool Transport::HasHungUp() {
  pollfd state{.fd = socket_.native_handle(), .events = POLLRDHUP};
  return poll(&state, 1, 0) > 0;
}

void Transport::Close() {
  if (tls_) std::exchange(tls_, nullptr)->SayGoodbye();
  std::error_code ignored;
  socket_.close(ignored);
}

void Transport::ReadTls(std::span<char> room, ReadHandler handler) {
  if (!tls_->has_pending_input()) return DecryptAfter(Socket::wait_read, room, std::move(handler));
  asio::post(executor(), [this, room, handler = std::move(handler)]() mutable {
    Decrypt(room, std::move(handler));
  });
}

void Transport::DecryptAfter(Socket::wait_type event, std::span<char> room, ReadHandler handler) {
  socket_.async_wait(event,
                     [this, room, handler = std::move(handler)](std::error_code error) mutable {
                       error ? handler(error, 0) : Decrypt(room, std::move(handler));
                     });
}

void Transport::Decrypt(std::span<char> room, ReadHandler handler) {
  if (!tls_) return handler(asio::error::operation_aborted, 0);
  const auto [bytes, next] = tls_->Read(room);
  switch (next) {
    case TlsSession::Next::kProceed:
      return handler({}, bytes);
    case TlsSession::Next::kAwaitInput:
      return DecryptAfter(Socket::wait_read, room, std::move(handler));
    case TlsSession::Next::kAwaitRoom:
      return DecryptAfter(Socket::wait_write, room, std::move(handler));
    case TlsSession::Next::kEnded:
      return handler(asio::error::eof, 0);
  }
}

std::size_t Transport::WriteTls(std::string_view bytes, std::error_code& error) {
  const auto [written, next] = tls_->Write(bytes);
  if (next == TlsSession::Next::kAwaitRoom) {
    error = asio::error::would_block;
  } else if (next != TlsSession::Next::kProceed) {
    error = asio::error::broken_pipe;
  }
  return written;
}

}  // namespace footfall::net
