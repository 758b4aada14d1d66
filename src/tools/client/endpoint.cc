#include "tools/client/endpoint.h"

#include <charconv>
#include <limits>
#include <optional>

#include "base/numbers.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

std::optional<std::string> PercentDecoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    auto byte = static_cast<unsigned char>(text.front());
    const std::size_t size = byte == '%' ? 3 : 1;
    if (text.size() < size) return std::nullopt;
    const char* end = text.data() + size;
    if (byte == '%' && std::from_chars(text.data() + 1, end, byte, 16).ptr != end) return {};
    decoded += static_cast<char>(byte);
    text.remove_prefix(size);
  }
  return decoded;
}

absl::Status BadUri(std::string_view part) {
  return Error(
      "-u has a bad {}; expected redis://[[USER:]PASSWORD@]HOST[:PORT][/DATABASE], or "
      "rediss:// for TLS",
      part);
}

}  // namespace

std::string Endpoint::Name() const {
  const bool is_ipv6 = host.find(':') != std::string::npos;
  return fmt::format("{}:{}", is_ipv6 ? '[' + host + ']' : host, port);
}

absl::Status Endpoint::SetPort(std::string_view text) {
  const std::int64_t number = ParseInteger(text).value_or(0);
  if (number < 1 || number > std::numeric_limits<std::uint16_t>::max()) {
    return Error("the port {} is not a number from 1 to 65535", Quoted(text));
  }
  port = static_cast<std::uint16_t>(number);
  return absl::OkStatus();
}

absl::Status Endpoint::SetDatabase(std::string_view text) {
  const std::int64_t number = ParseInteger(text).value_or(-1);
  if (number < 0) return Error("the database {} is not a number from 0 up", Quoted(text));
  database = number;
  return absl::OkStatus();
}

absl::Status Endpoint::SetUri(std::string_view uri) {
  if (TakeWord(uri, "rediss://")) {
    tls = true;
  } else if (!TakeWord(uri, "redis://")) {
    return BadUri("scheme");
  }
  if (const std::size_t at = uri.rfind('@'); at != std::string_view::npos) {
    std::string_view login = uri.substr(0, at);
    const bool has_user = login.find(':') != std::string_view::npos;
    const auto given_user = PercentDecoded(has_user ? TakeUntil(login, ':') : "");
    const auto given_password = PercentDecoded(login);
    if (!given_user || !given_password) return BadUri("%-escape");
    user = *given_user;
    password = *given_password;
    uri.remove_prefix(at + 1);
  }
  std::string_view address = TakeUntil(uri, '/');
  const bool bracketed = Take(address, '[');
  const std::string_view given_host = TakeUntil(address, bracketed ? ']' : ':');
  if (bracketed) Take(address, ':');
  if (!given_host.empty()) host = given_host;
  if (!address.empty() && !SetPort(address).ok()) return BadUri("port");
  if (!uri.empty() && !SetDatabase(uri).ok()) return BadUri("database");
  return absl::OkStatus();
}

}  // namespace footfall::importer
