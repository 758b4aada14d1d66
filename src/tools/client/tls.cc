#include "tools/client/tls.h"

#include <string>

#include <openssl/ssl.h>

#include "server/remote/failure.h"

namespace footfall::importer {
namespace {

absl::Status LoadCertificates(SSL_CTX* context, const Endpoint& endpoint) {
  const std::string& authority = endpoint.ca_file;
  if ((authority.empty() ? SSL_CTX_set_default_verify_paths(context)
                         : SSL_CTX_load_verify_file(context, authority.c_str())) != 1) {
    return Annotate(remote::LastFailure(), "cannot use --cacert " + authority);
  }
  const std::string& certificate = endpoint.certificate_file;
  if (certificate.empty()) return absl::OkStatus();
  if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1) {
    return Annotate(remote::LastFailure(), "cannot use --cert " + certificate);
  }
  const std::string& key = endpoint.key_file.empty() ? certificate : endpoint.key_file;
  if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1) {
    return Annotate(remote::LastFailure(), "cannot use --key " + key);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<remote::Tls> TlsFor(const Endpoint& endpoint) {
  if (!endpoint.tls) return remote::Tls{};
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!context) return remote::LastFailure();
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  FOOTFALL_RETURN_IF_ERROR(LoadCertificates(context.get(), endpoint));
  return remote::Tls{context, endpoint.server_name.empty() ? endpoint.host : endpoint.server_name};
}

}  // namespace footfall::importer
