#include "server/remote/peer_link.h"

#include <poll.h>

#include <utility>

#include <asio/connect.hpp>
#include <asio/write.hpp>

namespace footfall::remote {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{64} << 10;
constexpr std::int64_t kLargestAnswerMebibytes = 2048;

absl::Status StatusOf(const std::error_code& error, std::string_view action) {
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(fmt::format("{}: {}", action, error.message()));
}

}  // namespace

void PeerLink::Connect(const config::Address& node, const Tls& tls,
                       std::function<void(const absl::Status&)> done) {
  const auto on_connected = [self = shared_from_this(), tls, host = node.host, done](
                                std::error_code error, const asio::ip::tcp::endpoint&) {
    if (!error) self->socket_.set_option(asio::ip::tcp::no_delay(true), error);
    if (error || !tls.context) return done(StatusOf(error, "cannot connect"));
    self->StartTls(tls, host, done);
  };
  resolver_.async_resolve(
      node.host, std::to_string(node.port),
      [self = shared_from_this(), on_connected, done = std::move(done)](
          std::error_code error, const asio::ip::tcp::resolver::results_type& addresses) {
        if (self->is_closed_) error = asio::error::operation_aborted;
        if (error) return done(StatusOf(error, "cannot connect"));
        asio::async_connect(self->socket_, addresses, on_connected);
      });
}

void PeerLink::StartTls(const Tls& tls, const std::string& host,
                        const std::function<void(const absl::Status&)>& done) {
  SSL* session = SSL_new(tls.context.get());
  if (session == nullptr) return done(absl::UnavailableError("cannot start TLS"));
  auto& stream = secure_.emplace(socket_, session);
  if (!NameServer(*session, host, tls)) return done(absl::UnavailableError("cannot start TLS"));
  stream.async_handshake(asio::ssl::stream_base::client,
                         [self = shared_from_this(), done](std::error_code error) {
                           done(StatusOf(error, "the TLS handshake failed"));
                         });
}

void PeerLink::Call(std::string request, std::function<void(absl::StatusOr<Reply>)> done) {
  request_ = std::move(request);
  done_ = std::move(done);
  parser_ = ReplyParser(kLargestAnswerMebibytes);
  const auto on_sent = [self = shared_from_this()](std::error_code error, std::size_t) {
    self->request_ = std::string();
    error ? self->Finish(StatusOf(error, "the connection failed")) : self->ReadReply();
  };
  secure_ ? asio::async_write(*secure_, asio::buffer(request_), on_sent)
          : asio::async_write(socket_, asio::buffer(request_), on_sent);
}

void PeerLink::ReadReply() {
  absl::StatusOr<std::optional<Reply>> taken = parser_.Take(input_);
  if (!taken.ok()) return Finish(taken.status());
  if (std::optional<Reply>& reply = *taken) return Finish(*std::move(reply));

  const std::function<void(std::error_code, std::size_t)> on_read =
      [self = shared_from_this()](std::error_code error, std::size_t bytes) {
        self->input_.Commit(bytes);
        error ? self->Finish(StatusOf(error, "the connection failed")) : self->ReadReply();
      };
  const std::span<char> room = input_.Room(kPieceBytes);
  secure_ ? secure_->async_read_some(asio::buffer(room.data(), room.size()), on_read)
          : socket_.async_read_some(asio::buffer(room.data(), room.size()), on_read);
}

void PeerLink::Finish(absl::StatusOr<Reply> reply) {
  input_.Trim();
  std::exchange(done_, nullptr)(std::move(reply));
}

bool PeerLink::IsUsable() {
  pollfd wait{.fd = socket_.native_handle(), .events = POLLIN};
  return !is_closed_ && input_.empty() && poll(&wait, 1, 0) == 0;
}

void PeerLink::Close() {
  is_closed_ = true;
  resolver_.cancel();
  std::error_code ignored;
  socket_.close(ignored);
}

}  // namespace footfall::remote
