// Where the server is, and how to log in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::importer {

struct Endpoint {
  std::string host = "127.0.0.1";
  std::uint16_t port = 6379;
  std::string user;
  std::string password;
  std::int64_t database = 0;

  bool tls = false;
  std::string ca_file;  // The system's authorities if empty.
  std::string certificate_file;
  std::string key_file;
  std::string server_name;  // What the server's certificate must name, if not `host`.

  // HOST:PORT
  std::string Name() const;

  // These accept untrusted text.
  absl::Status SetPort(std::string_view text);
  absl::Status SetDatabase(std::string_view text);
  // redis[s]://[[USER:]PASSWORD@][HOST][:PORT][/DATABASE] sets the parts that it has. An error
  // shows no part of it, since a mistake can put the password anywhere.
  absl::Status SetUri(std::string_view uri);
};

}  // namespace footfall::importer
