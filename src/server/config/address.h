#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace footfall::config {

// Where another server listens.
struct Address {
  // These accept untrusted text.
  static std::optional<Address> Parse(std::string_view host, std::string_view port);
  // "10.0.0.5:6379", "[::1]:6379" or "db.example:6379".
  static std::optional<Address> Parse(std::string_view text);

  // As Redis writes it, with no brackets.
  std::string ToString() const { return host + ':' + std::to_string(port); }

  bool operator==(const Address&) const = default;

  std::string host;
  int port = 0;
};

// Whether it has the characters of a name or an address. Only the resolver knows if it is one.
bool LooksLikeHost(std::string_view text);

}  // namespace footfall::config
