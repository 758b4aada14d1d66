#include "server/remote/channel.h"

#include <netdb.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include <openssl/ssl.h>

#include "server/remote/failure.h"
#include "server/remote/reply.h"

namespace footfall::remote {
namespace {

constexpr std::size_t kReadBytes = std::size_t{64} << 10;

absl::Status Unavailable(const std::string& reason) { return absl::UnavailableError(reason); }

}  // namespace

bool NameServer(ssl_st& session, const std::string& host, const Tls& tls) {
  const std::string& name = tls.required_name.empty() ? host : tls.required_name;
  const bool is_address =
      name.find(':') != name.npos || name.find_first_not_of("0123456789.") == name.npos;
  if (!is_address) SSL_set_tlsext_host_name(&session, name.c_str());
  return tls.required_name.empty() || SSL_set1_host(&session, name.c_str()) == 1;
}

Channel::Channel(std::chrono::seconds patience)
    : patience_(patience), interruption_(eventfd(0, EFD_CLOEXEC)), bio_(nullptr, BIO_free_all) {}

Channel::~Channel() { close(interruption_); }

void Channel::Interrupt() const { eventfd_write(interruption_, 1); }

absl::Status Channel::Connect(const std::string& host, int port, const Tls& tls) {
  if (interruption_ < 0) return Unavailable("no file descriptor is left");
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int result = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first);
  if (result != 0) return Unavailable(gai_strerror(result));
  absl::Status status = ConnectTo(*first);
  for (const addrinfo* each = first->ai_next; each != nullptr && !status.ok();
       each = each->ai_next) {
    status = ConnectTo(*each);
  }
  freeaddrinfo(first);
  return status.ok() && tls.context ? StartTls(host, tls) : status;
}

absl::Status Channel::ConnectTo(const addrinfo& address) {
  ClearFailures();
  socket_ = socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (socket_ < 0) return LastFailure();
  bio_.reset(BIO_new_socket(socket_, BIO_CLOSE));
  if (!bio_ || BIO_set_tcp_ndelay(socket_, 1) != 1) return LastFailure();
  if (connect(socket_, address.ai_addr, address.ai_addrlen) == 0) return absl::OkStatus();
  if (errno != EINPROGRESS) return LastFailure();
  FOOTFALL_RETURN_IF_ERROR(InTime(Await(POLLOUT, patience_)));
  errno = BIO_sock_error(socket_);
  return errno == 0 ? absl::OkStatus() : LastFailure();
}

absl::Status Channel::StartTls(const std::string& host, const Tls& tls) {
  BIO* secure = BIO_new_ssl(tls.context.get(), /*client=*/1);
  if (secure == nullptr) return LastFailure();
  bio_.reset(BIO_push(secure, bio_.release()));
  SSL* session = nullptr;
  BIO_get_ssl(secure, &session);
  if (!NameServer(*session, host, tls)) return LastFailure();

  absl::Status status;
  for (ClearFailures(); status.ok() && BIO_do_handshake(secure) != 1; ClearFailures()) {
    status = InTime(AwaitRetry(patience_));
  }
  const auto verdict = SSL_get_verify_result(session);
  if (verdict == X509_V_OK) return Annotate(status, "the TLS handshake failed");
  refused_certificate_ = true;
  return Unavailable(fmt::format("its certificate is not trusted for {} ({})",
                                 tls.required_name.empty() ? host : tls.required_name,
                                 X509_verify_cert_error_string(verdict)));
}

absl::Status Channel::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    std::size_t count = 0;
    ClearFailures();
    if (BIO_write_ex(bio_.get(), bytes.data(), bytes.size(), &count) != 1) {
      FOOTFALL_RETURN_IF_ERROR(InTime(AwaitRetry(patience_)));
    }
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Channel::Receive(std::chrono::milliseconds time_limit) {
  if (!bio_) return Unavailable("there is no connection");
  // A server that never pauses must not keep an interruption from being noticed.
  absl::StatusOr<bool> may_read = Await(0, std::chrono::milliseconds(0));
  if (!may_read.ok()) return may_read;
  const std::span<char> room = input_.Room(kReadBytes);
  std::size_t count = 0;
  for (ClearFailures(); BIO_read_ex(bio_.get(), room.data(), room.size(), &count) != 1;
       ClearFailures()) {
    may_read = AwaitRetry(time_limit);
    if (!may_read.value_or(false)) return may_read;
  }
  input_.Commit(count);
  return true;
}

absl::Status Channel::ReceiveMore() { return InTime(Receive(patience_)); }

absl::StatusOr<std::size_t> Channel::Read(std::span<char> buffer) {
  if (input_.empty()) FOOTFALL_RETURN_IF_ERROR(ReceiveMore());
  const std::size_t count = input_.view().copy(buffer.data(), buffer.size());
  input_.Consume(count);
  return count;
}

absl::StatusOr<std::string> Channel::ReadLine() { return ReceiveUntil<std::string>(TakeLine); }

absl::StatusOr<bool> Channel::Await(short events, std::chrono::milliseconds time_limit) {
  pollfd waits[] = {{.fd = socket_, .events = events}, {.fd = interruption_, .events = POLLIN}};
  const int timeout_ms = static_cast<int>(std::clamp<std::int64_t>(time_limit.count(), 0, INT_MAX));
  while (poll(waits, 2, timeout_ms) < 0) {
    if (errno != EINTR) return LastFailure();
  }
  if (waits[1].revents != 0) return Unavailable("the connection was closed from this end");
  return waits[0].revents != 0;
}

absl::StatusOr<bool> Channel::AwaitRetry(std::chrono::milliseconds time_limit) {
  if (!BIO_should_retry(bio_.get())) return LastFailure();
  return Await(BIO_should_write(bio_.get()) ? POLLOUT : POLLIN, time_limit);
}

absl::Status Channel::InTime(const absl::StatusOr<bool>& outcome) const {
  if (outcome.value_or(true)) return outcome.status();
  return Unavailable(fmt::format("no answer in {} seconds", patience_.count()));
}

}  // namespace footfall::remote
