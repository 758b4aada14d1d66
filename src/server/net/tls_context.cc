#include "server/net/tls_context.h"

#include <algorithm>
#include <filesystem>
#include <system_error>

#include <openssl/err.h>
#include <openssl/ssl.h>

namespace footfall::net {
namespace {

using config::ClientCertificates;
using config::Settings;
using config::TlsVersion;

// The error for the OpenSSL call that has just failed.
absl::Status CannotUse(std::string_view setting, std::string_view value) {
  return Error("cannot use {} {}: {}", setting, value, TakeTlsError());
}

absl::Status CannotLoad(std::string_view setting, std::string_view path, std::string_view content) {
  const auto library = ERR_GET_LIB(ERR_peek_error());
  if (library == ERR_LIB_SYS || library == ERR_LIB_SSL) return CannotUse(setting, path);
  return Error("cannot use {} {}: expected {} in PEM ({})", setting, path, content, TakeTlsError());
}

struct KeyPassword {
  std::string_view text;
  bool was_needed = false;
};

// Without this OpenSSL would ask on the terminal. A null `data` is no password.
int GiveKeyPassword(char* buffer, int size, int /*is_for_writing*/, void* data) {
  if (data == nullptr) return -1;
  KeyPassword& password = *static_cast<KeyPassword*>(data);
  password.was_needed = true;
  return static_cast<int>(password.text.copy(buffer, size));
}

absl::Status LoadKey(SSL_CTX* context, const Settings& settings) {
  const std::string& path = settings.tls_key_file;
  KeyPassword password{settings.tls_key_file_pass};
  SSL_CTX_set_default_passwd_cb_userdata(context, &password);
  const int result = SSL_CTX_use_PrivateKey_file(context, path.c_str(), SSL_FILETYPE_PEM);
  SSL_CTX_set_default_passwd_cb_userdata(context, nullptr);
  if (result == 1) return absl::OkStatus();
  if (!password.was_needed) return CannotLoad("tls-key-file", path, "a private key");
  ERR_clear_error();
  return Error("cannot use tls-key-file {}: it is encrypted, and tls-key-file-pass is {}", path,
               password.text.empty() ? "not set" : "wrong");
}

absl::Status LoadIdentity(SSL_CTX* context, const Settings& settings) {
  const std::string& path = settings.tls_cert_file;
  if (path.empty() || settings.tls_key_file.empty()) {
    return Error("tls-port needs tls-cert-file and tls-key-file");
  }
  SSL_CTX_set_default_passwd_cb(context, GiveKeyPassword);
  // The key goes first, so that a mismatch of any kind is left for the last check to find.
  FOOTFALL_RETURN_IF_ERROR(LoadKey(context, settings));
  if (SSL_CTX_use_certificate_chain_file(context, path.c_str()) != 1) {
    return CannotLoad("tls-cert-file", path, "a certificate");
  }
  if (SSL_CTX_check_private_key(context) == 1) return absl::OkStatus();
  ERR_clear_error();
  return Error("tls-key-file {} is not the key of tls-cert-file {}", settings.tls_key_file, path);
}

absl::Status LoadAuthorities(SSL_CTX* context, const Settings& settings) {
  const std::string& file = settings.tls_ca_cert_file;
  const std::string& directory = settings.tls_ca_cert_dir;
  if (!file.empty() && SSL_CTX_load_verify_file(context, file.c_str()) != 1) {
    return CannotLoad("tls-ca-cert-file", file, "certificates");
  }
  if (!directory.empty()) {
    // OpenSSL does not look at it until a client connects.
    std::error_code error;
    const std::filesystem::directory_iterator listing(directory, error);
    if (error) return Error("cannot use tls-ca-cert-dir {}: {}", directory, error.message());
    if (SSL_CTX_load_verify_dir(context, directory.c_str()) != 1) {
      return CannotUse("tls-ca-cert-dir", directory);
    }
  }
  if (settings.tls_auth_clients == ClientCertificates::kIgnored) return absl::OkStatus();
  if (file.empty() && directory.empty()) {
    return Error(
        "to check clients' certificates, set tls-ca-cert-file or tls-ca-cert-dir; "
        "otherwise set tls-auth-clients to no");
  }
  const bool required = settings.tls_auth_clients == ClientCertificates::kRequired;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | (required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0),
                     nullptr);
  return absl::OkStatus();
}

absl::Status ChooseCiphers(SSL_CTX* context, const Settings& settings) {
  const auto allows = [&versions = settings.tls_protocols](TlsVersion version) {
    return versions.empty() || std::ranges::count(versions, version) > 0;
  };
  SSL_CTX_set_min_proto_version(context,
                                allows(TlsVersion::kTls12) ? TLS1_2_VERSION : TLS1_3_VERSION);
  SSL_CTX_set_max_proto_version(context,
                                allows(TlsVersion::kTls13) ? TLS1_3_VERSION : TLS1_2_VERSION);
  SSL_CTX_set_dh_auto(context, 1);
  if (settings.tls_prefer_server_ciphers)
    SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);

  const std::string& ciphers = settings.tls_ciphers;
  if (!ciphers.empty() && SSL_CTX_set_cipher_list(context, ciphers.c_str()) != 1) {
    return CannotUse("tls-ciphers", ciphers);
  }
  const std::string& suites = settings.tls_ciphersuites;
  if (!suites.empty() && SSL_CTX_set_ciphersuites(context, suites.c_str()) != 1) {
    return CannotUse("tls-ciphersuites", suites);
  }
  return absl::OkStatus();
}

// What Transport relies on.
void SuitToTransport(SSL_CTX* context) {
  // Without renegotiation a write never has to wait for a read. A request shows its own end, so a
  // close without notice cannot truncate one unseen.
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_read_ahead(context, 1);

  // Sessions resume from tickets, which need no shared cache and end with this context. If clients
  // are checked, OpenSSL fails every resumption unless the context has a name.
  constexpr unsigned char kName[] = "footfall";
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_session_id_context(context, kName, sizeof kName);
}

}  // namespace

absl::StatusOr<TlsContext> LoadTlsContext(const Settings& settings) {
  ERR_clear_error();
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) return Error("cannot set up TLS: {}", TakeTlsError());
  SuitToTransport(context.get());
  FOOTFALL_RETURN_IF_ERROR(ChooseCiphers(context.get(), settings));
  FOOTFALL_RETURN_IF_ERROR(LoadIdentity(context.get(), settings));
  FOOTFALL_RETURN_IF_ERROR(LoadAuthorities(context.get(), settings));
  return context;
}

absl::StatusOr<TlsContext> LoadOutgoingTlsContext(const Settings& settings) {
  if (!settings.tls_replication) return TlsContext();
  if (settings.tls_ca_cert_file.empty() && settings.tls_ca_cert_dir.empty()) {
    return Error("tls-replication needs tls-ca-cert-file or tls-ca-cert-dir");
  }
  Settings outgoing = settings;
  outgoing.tls_auth_clients = ClientCertificates::kRequired;
  if (!settings.tls_client_cert_file.empty()) {
    outgoing.tls_cert_file = settings.tls_client_cert_file;
    outgoing.tls_key_file = settings.tls_client_key_file;
    outgoing.tls_key_file_pass = settings.tls_client_key_file_pass;
  }
  ERR_clear_error();
  TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (!context) return Error("cannot set up TLS: {}", TakeTlsError());
  absl::Status status = ChooseCiphers(context.get(), outgoing);
  if (status.ok()) status = LoadAuthorities(context.get(), outgoing);
  if (status.ok() && !outgoing.tls_cert_file.empty())
    status = LoadIdentity(context.get(), outgoing);
  if (!status.ok()) return Annotate(status, "for tls-replication");
  return context;
}

std::string TakeTlsError() {
  const auto code = ERR_peek_error();
  ERR_clear_error();
  if (ERR_SYSTEM_ERROR(code)) return std::generic_category().message(ERR_GET_REASON(code));
  const char* reason = ERR_reason_error_string(code);
  return reason == nullptr ? "no reason given" : reason;
}

}  // namespace footfall::net
