#include "server/net/client_socket.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstddef>
#include <utility>

namespace footfall::net {
namespace {

// `result` is that of a recv or a send.
ClientSocket::Progress ProgressOf(ssize_t result, ClientSocket::Next if_blocked) {
  if (result > 0) return {.bytes = static_cast<std::size_t>(result)};
  const bool blocked = result < 0 && (errno == EAGAIN || errno == EINTR);
  return {.next = blocked ? if_blocked : ClientSocket::Next::kEnded};
}

}  // namespace

ClientSocket::ClientSocket(Descriptor socket, const TlsContext& tls, Poller& poller)
    : socket_(std::move(socket)),
      tls_(tls ? std::make_unique<TlsSession>(tls, socket_.get()) : nullptr),
      watch_(poller, socket_.get()) {}

bool ClientSocket::HasInput() const {
  int bytes = 0;
  return ioctl(socket_.get(), FIONREAD, &bytes) == 0 && bytes > 0;
}

bool ClientSocket::HasHungUp() const {
  pollfd state{.fd = socket_.get(), .events = POLLRDHUP};
  return poll(&state, 1, 0) > 0;
}

ClientSocket::Progress ClientSocket::Read(std::span<char> room) {
  if (tls_) return tls_->Read(room);
  return ProgressOf(recv(socket_.get(), room.data(), room.size(), 0), Next::kAwaitInput);
}

ClientSocket::Progress ClientSocket::Write(std::string_view bytes) {
  if (tls_) return tls_->Write(bytes);
  return ProgressOf(send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL),
                    Next::kAwaitRoom);
}

void ClientSocket::Close() {
  if (tls_) std::exchange(tls_, nullptr)->SayGoodbye();
  watch_.End();
  socket_.Close();
}

}  // namespace footfall::net
