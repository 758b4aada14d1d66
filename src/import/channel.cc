#include "import/channel.h"

#include <netdb.h>
#include <sys/socket.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "import/address.h"

namespace footfall::importer {
namespace {

constexpr timeval kPatience{.tv_sec = 30};

using Bio = std::unique_ptr<BIO, decltype(&BIO_free_all)>;

// Why the last call on a socket, or into OpenSSL, failed.
absl::Status LastFailure() {
  const int code = errno;
  const auto error = ERR_get_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(error)) {
    return Error("{}", std::generic_category().message(ERR_GET_REASON(error)));
  }
  if (const char* reason = ERR_reason_error_string(error)) return Error("{}", reason);
  if (code == EAGAIN || code == EINPROGRESS) {
    return Error("no answer in {} seconds", kPatience.tv_sec);
  }
  return Error("{}", code == 0 ? "the connection closed" : std::generic_category().message(code));
}

class BioChannel final : public Channel {
 public:
  explicit BioChannel(Bio bio) : bio_(std::move(bio)) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    std::size_t count = 0;
    do {
      errno = 0;
      if (BIO_read_ex(bio_.get(), buffer.data(), buffer.size(), &count) == 1) return count;
    } while (errno == EINTR);  // With a timeout set, Ctrl-Z interrupts a call.
    if (errno == 0 && ERR_peek_error() == 0) return 0;
    return LastFailure();
  }

  absl::Status Write(std::string_view bytes) override {
    while (!bytes.empty()) {
      std::size_t count = 0;
      errno = 0;
      if (BIO_write_ex(bio_.get(), bytes.data(), bytes.size(), &count) != 1 && errno != EINTR) {
        return LastFailure();
      }
      bytes.remove_prefix(count);
    }
    return absl::OkStatus();
  }

 private:
  Bio bio_;
};

absl::StatusOr<Bio> ConnectTo(const addrinfo& address) {
  const int fd = socket(address.ai_family, address.ai_socktype | SOCK_CLOEXEC, 0);
  if (fd < 0) return LastFailure();
  Bio bio(BIO_new_socket(fd, BIO_CLOSE), BIO_free_all);
  if (!bio || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof kPatience) != 0 ||
      setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &kPatience, sizeof kPatience) != 0 ||
      BIO_set_tcp_ndelay(fd, 1) != 1 || connect(fd, address.ai_addr, address.ai_addrlen) != 0) {
    return LastFailure();
  }
  return bio;
}

absl::StatusOr<Bio> ConnectByName(const Endpoint& endpoint) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int result =
      getaddrinfo(endpoint.host.c_str(), std::to_string(endpoint.port).c_str(), &hints, &first);
  if (result != 0) return Error("{}", gai_strerror(result));
  absl::StatusOr<Bio> bio;
  for (const addrinfo* each = first; each != nullptr && !bio.ok(); each = each->ai_next) {
    bio = ConnectTo(*each);
  }
  freeaddrinfo(first);
  return bio;
}

absl::Status LoadCertificates(SSL_CTX* context, const Endpoint& endpoint) {
  const std::string& authority = endpoint.ca_file;
  if ((authority.empty() ? SSL_CTX_set_default_verify_paths(context)
                         : SSL_CTX_load_verify_file(context, authority.c_str())) != 1) {
    return Annotate(LastFailure(), "cannot use --cacert " + authority);
  }
  const std::string& certificate = endpoint.certificate_file;
  if (certificate.empty()) return absl::OkStatus();
  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) {
    return Annotate(LastFailure(), "cannot use --cert " + certificate);
  }
  const std::string& key = endpoint.key_file.empty() ? certificate : endpoint.key_file;
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1) {
    return Annotate(LastFailure(), "cannot use --key " + key);
  }
  return absl::OkStatus();
}

absl::StatusOr<Bio> StartTls(Bio plain, const Endpoint& endpoint) {
  const std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_client_method()),
                                                                  SSL_CTX_free);
  if (!context) return LastFailure();
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  FOOTFALL_RETURN_IF_ERROR(LoadCertificates(context.get(), endpoint));

  Bio secure(BIO_new_ssl(context.get(), /*client=*/1), BIO_free_all);
  if (!secure) return LastFailure();
  BIO_push(secure.get(), plain.release());
  SSL* session = nullptr;
  BIO_get_ssl(secure.get(), &session);
  const std::string& name = endpoint.server_name.empty() ? endpoint.host : endpoint.server_name;
  if (!IsAddress(name)) SSL_set_tlsext_host_name(session, name.c_str());
  errno = 0;
  if (SSL_set1_host(session, name.c_str()) == 1 && BIO_do_handshake(secure.get()) == 1) {
    return secure;
  }
  const absl::Status failure = LastFailure();
  const auto verdict = SSL_get_verify_result(session);
  if (verdict == X509_V_OK) return Annotate(failure, "the TLS handshake failed");
  return Error("its certificate is not trusted for {} ({}); see --cacert and --sni", name,
               X509_verify_cert_error_string(verdict));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(const Endpoint& endpoint) {
  absl::StatusOr<Bio> bio = ConnectByName(endpoint);
  if (bio.ok() && endpoint.tls) bio = StartTls(*std::move(bio), endpoint);
  if (!bio.ok()) return bio.status();
  return std::make_unique<BioChannel>(*std::move(bio));
}

}  // namespace footfall::importer
