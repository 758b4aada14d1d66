#include "tools/connection_flags.h"

#include <cstdlib>
#include <string>

namespace footfall::cli {
namespace {

using importer::Endpoint;

// They are applied in this order, so the others override parts of -u.
constexpr ValueFlag<Endpoint> kConnectionFlags[] = {
    {"-u", "URI", "redis://USER:PASSWORD@HOST:PORT/DATABASE; rediss:// for TLS.",
     [](Endpoint& o, Text v) { return o.SetUri(v); }},
    {"-h", "HOST", "Default: 127.0.0.1.", [](Endpoint& o, Text v) { return Store(o.host, v); }},
    {"-p", "PORT", "Default: 6379.", [](Endpoint& o, Text v) { return o.SetPort(v); }},
    {"-n", "DATABASE", "Default: 0.", [](Endpoint& o, Text v) { return o.SetDatabase(v); }},
    {"--user", "USER", "The user to log in as.",
     [](Endpoint& o, Text v) { return Store(o.user, v); }},
    {"-a,--pass", "PASSWORD", "Default: REDISCLI_AUTH, which other users cannot see.",
     [](Endpoint& o, Text v) { return Store(o.password, v); }},
    {"--cacert", "FILE", "The authorities to trust. Default: the system's.",
     [](Endpoint& o, Text v) { return Store(o.ca_file, v); }},
    {"--cert", "FILE", "The client's certificate.",
     [](Endpoint& o, Text v) { return Store(o.certificate_file, v); }},
    {"--key", "FILE", "The key of that certificate.",
     [](Endpoint& o, Text v) { return Store(o.key_file, v); }},
    {"--sni", "NAME", "The name in the server's certificate. Default: the host.",
     [](Endpoint& o, Text v) { return Store(o.server_name, v); }},
};

}  // namespace

void DeclareConnectionFlags(CLI::App& app, Endpoint& server) {
  constexpr char kGroup[] = "Connection, as in redis-cli";
  DeclareValueFlags(app, kConnectionFlags, kGroup);
  app.add_flag("--tls", server.tls, "Connect with TLS.")->group(kGroup);
}

absl::Status ApplyConnectionFlags(const CLI::App& app, Endpoint& server) {
  FOOTFALL_RETURN_IF_ERROR(ApplyValueFlags(app, kConnectionFlags, server));
  const std::string tls_settings =
      server.ca_file + server.certificate_file + server.key_file + server.server_name;
  if (!server.tls && !tls_settings.empty()) {
    return Error("--cacert, --cert, --key and --sni need --tls");
  }
  if (!server.key_file.empty() && server.certificate_file.empty())
    return Error("--key needs --cert");
  const char* password = std::getenv("REDISCLI_AUTH");  // NOLINT(concurrency-mt-unsafe): no threads
  if (server.password.empty() && password != nullptr) server.password = password;
  return absl::OkStatus();
}

}  // namespace footfall::cli
