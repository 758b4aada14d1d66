#include "server/net/tls_session.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace footfall::net {
namespace {

// Encrypting more than this in one go would hold up the thread's other clients.
constexpr std::size_t kLargestTlsWriteBytes = std::size_t{256} << 10;

}  // namespace

TlsSession::TlsSession(const TlsContext& context, int socket)
    : ssl_(SSL_new(context.get()), SSL_free) {
  if (!ssl_ || SSL_set_fd(ssl_.get(), socket) != 1) {
    failure_ = TakeTlsError();
  } else {
    SSL_set_accept_state(ssl_.get());
  }
}

TlsSession::Next TlsSession::Handshake() {
  if (!failure_.empty()) return Next::kEnded;
  ERR_clear_error();
  return After(SSL_accept(ssl_.get()));
}

TlsSession::Progress TlsSession::Read(std::span<char> room) {
  if (input_ended_ || !failure_.empty()) return {.next = Next::kEnded};
  ERR_clear_error();
  Progress progress;
  do {
    const std::span<char> rest = room.subspan(progress.bytes);
    std::size_t bytes = 0;
    progress.next = After(SSL_read_ex(ssl_.get(), rest.data(), rest.size(), &bytes));
    progress.bytes += bytes;
  } while (progress.next == Next::kProceed && progress.bytes < room.size() && has_pending_input());
  input_ended_ = progress.next == Next::kEnded;
  if (progress.bytes > 0) progress.next = Next::kProceed;
  return progress;
}

TlsSession::Progress TlsSession::Write(std::string_view bytes) {
  if (output_ended_ || !failure_.empty()) return {.next = Next::kEnded};
  ERR_clear_error();
  Progress progress;
  while (progress.next == Next::kProceed && !bytes.empty() &&
         progress.bytes < kLargestTlsWriteBytes) {
    std::size_t written = 0;
    const int result = SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &written);
    // The client has gone, but the requests that it sent can still be read.
    output_ended_ = SSL_get_error(ssl_.get(), result) == SSL_ERROR_SYSCALL;
    progress.next = output_ended_ ? Next::kEnded : After(result);
    progress.bytes += written;
    bytes.remove_prefix(written);
  }
  return progress;
}

void TlsSession::SayGoodbye() {
  if (output_ended_ || !failure_.empty()) return;
  SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

bool TlsSession::has_pending_input() const {
  return input_ended_ || !failure_.empty() || SSL_has_pending(ssl_.get()) == 1;
}

TlsSession::Next TlsSession::After(int result) {
  switch (SSL_get_error(ssl_.get(), result)) {
    case SSL_ERROR_NONE:
      return Next::kProceed;
    case SSL_ERROR_WANT_READ:
      return Next::kAwaitInput;
    case SSL_ERROR_WANT_WRITE:
      return Next::kAwaitRoom;
    case SSL_ERROR_ZERO_RETURN:
      return Next::kEnded;
    case SSL_ERROR_SYSCALL:
      failure_ = "the connection was lost";
      ERR_clear_error();
      return Next::kEnded;
    default:
      failure_ = TakeTlsError();
      return Next::kEnded;
  }
}

}  // namespace footfall::net
