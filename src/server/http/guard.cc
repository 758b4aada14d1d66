#include "server/http/guard.h"

#include <arpa/inet.h>

#include <algorithm>
#include <string>

#include <absl/strings/escaping.h>

#include "base/text.h"

namespace footfall::http {
namespace {

absl::Status LogIn(LocalClient& client, const std::string& authorization) {
  constexpr std::string_view kScheme = "Basic ";
  std::string credentials;
  if (!EqualsIgnoringCase(authorization.substr(0, kScheme.size()), kScheme) ||
      !absl::Base64Unescape(authorization.substr(kScheme.size()), &credentials) ||
      credentials.find(':') == std::string::npos) {
    return Error("NOAUTH Only Basic authentication is offered.");
  }
  const std::size_t colon = credentials.find(':');
  const std::string user = colon == 0 ? "default" : credentials.substr(0, colon);
  return client.Call({"AUTH", user, credentials.substr(colon + 1)}).status();
}

// Any site can point a name of its own at this server, and its scripts may then read the answers.
// An address cannot be pointed anywhere.
bool IsOwnHost(std::string_view header, const config::Settings& settings) {
  const bool is_ipv6 = header.starts_with('[');
  const std::string host{is_ipv6 ? header.substr(1, header.find(']') - 1)
                                 : header.substr(0, header.find(':'))};
  in6_addr address{};
  if (inet_pton(is_ipv6 ? AF_INET6 : AF_INET, host.c_str(), &address) == 1) return true;
  const auto is_host = [&](std::string_view name) { return EqualsIgnoringCase(name, host); };
  return is_host("localhost") || std::ranges::any_of(settings.http_hosts, is_host);
}

// The checks that a password would make needless.
absl::Status CheckWithoutPassword(const Request& request, const config::Settings& settings) {
  if (settings.port == 0 && settings.tls_port == 0) {
    return Error(
        "NOAUTH Redis clients must get past the permissions of the Unix socket, so log in here as "
        "a user with a password.");
  }
  // Over TLS, a browser has checked the name against the certificate.
  if (request.is_tls || !request.host || IsOwnHost(*request.host, settings))
    return absl::OkStatus();
  return Error(
      "DENIED Without a password, this server answers only under localhost, an IP address or a "
      "name in http-hosts, and not under {}.",
      Quoted(*request.host));
}

}  // namespace

absl::Status LetIn(LocalClient& client, const Request& request) {
  // First, so that no browser is asked to send a password in the clear.
  if (!request.is_tls && client.settings().is_tls_only()) {
    return Error("DENIED This server takes only TLS. Use https:// with the same port.");
  }
  FOOTFALL_RETURN_IF_ERROR(client.Admit());
  if (request.authorization) FOOTFALL_RETURN_IF_ERROR(LogIn(client, *request.authorization));
  if (!client.is_logged_in()) return Error("NOAUTH Log in with a Redis user and its password.");
  if (!client.user().has_password()) {
    FOOTFALL_RETURN_IF_ERROR(CheckWithoutPassword(request, client.settings()));
  }
  const std::string_view database = request.Parameter("db", "0");
  return database == "0" ? absl::OkStatus() : client.Call({"SELECT", database}).status();
}

}  // namespace footfall::http
