#include "server/http/exchange.h"

#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <span>
#include <string_view>
#include <utility>

#include <asio/read.hpp>
#include <asio/write.hpp>
#include <spdlog/spdlog.h>

#include "server/http/daemon.h"

namespace footfall::http {
namespace {

// For the handshake and the whole request, and then for each pause in taking the response.
constexpr std::chrono::seconds kClientTimeLimit{10};

// No HTTP method starts with it.
constexpr char kTlsHandshakeByte = 0x16;

bool HasEmptyLine(std::string_view text) {
  return text.find("\n\r\n") != text.npos || text.find("\n\n") != text.npos;
}

}  // namespace

Exchange::Exchange(net::Socket socket, std::string peer_host, net::TlsContext tls, Hooks hooks)
    : client_(std::move(socket)),
      backend_(client_.executor()),
      deadline_(client_.executor()),
      peer_host_(std::move(peer_host)),
      tls_(std::move(tls)),
      hooks_(std::move(hooks)),
      head_(kMaxRequestBytes, '\0') {}

void Exchange::Start() {
  RenewDeadline();
  client_.Peek(head_.front(), [self = shared_from_this()](std::error_code error, std::size_t) {
    error || !self->client_.is_open() ? self->Close() : self->ChooseProtocol();
  });
}

void Exchange::Close() {
  if (!client_.is_open()) return;
  if (const std::string_view failure = client_.tls_failure(); !failure.empty()) {
    spdlog::debug("HTTPS with {} failed: {}", peer_host_, failure);
  }
  client_.Close();
  deadline_.cancel();
  hooks_.on_closed(*this);
}

void Exchange::ChooseProtocol() {
  if (head_.front() == kTlsHandshakeByte) {
    if (!tls_) return Close();
    client_.StartTls(tls_);
  }
  ReadHead();
}

void Exchange::ReadHead() {
  client_.Read(std::span(head_).subspan(head_bytes_),
               [self = shared_from_this()](std::error_code error, std::size_t bytes) {
                 self->OnHeadRead(error, bytes);
               });
}

void Exchange::OnHeadRead(std::error_code error, std::size_t bytes) {
  if (error || !client_.is_open()) return Close();
  // The empty line may have begun in the last two bytes that were there before.
  const std::size_t searched = head_bytes_ - std::min<std::size_t>(head_bytes_, 2);
  head_bytes_ += bytes;
  const std::string_view head(head_.data(), head_bytes_);
  // One that is too large is passed on too, to be refused.
  HasEmptyLine(head.substr(searched)) || head_bytes_ == head_.size() ? Forward() : ReadHead();
}

void Exchange::Forward() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return Close();
  backend_.assign(net::Protocol(AF_UNIX, 0), ends[0]);
  hooks_.answer(ends[1], client_.is_tls());
  asio::async_write(
      backend_, asio::buffer(head_, head_bytes_),
      [self = shared_from_this()](std::error_code, std::size_t) { self->CollectResponse(); });
}

// All of it, so that no thread waits for a client that reads slowly.
void Exchange::CollectResponse() {
  std::error_code ignored;
  backend_.shutdown(net::Socket::shutdown_send, ignored);
  asio::async_read(backend_, asio::dynamic_buffer(response_),
                   [self = shared_from_this()](std::error_code end, std::size_t) {
                     self->backend_.close(end);
                     self->SendResponse();
                   });
}

void Exchange::SendResponse() {
  if (!client_.is_open()) return;
  std::error_code error;
  sent_bytes_ += client_.Write(std::string_view{response_}.substr(sent_bytes_), error);
  if (sent_bytes_ == response_.size() || (error && error != asio::error::would_block)) {
    return Close();
  }
  RenewDeadline();
  client_.AwaitRoom([self = shared_from_this()](std::error_code) { self->SendResponse(); });
}

void Exchange::RenewDeadline() {
  deadline_.expires_after(kClientTimeLimit);
  deadline_.async_wait([self = shared_from_this()](std::error_code cancelled) {
    if (!cancelled && self->waits_for_client()) self->Close();
  });
}

}  // namespace footfall::http
