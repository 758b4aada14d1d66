#include "server/config/address.h"

#include <algorithm>

#include "base/numbers.h"
#include "base/text.h"

namespace footfall::config {

bool LooksLikeHost(std::string_view text) {
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789.:-_%";
  constexpr std::size_t kMaxBytes = 255;
  // One colon is a port's.
  return !text.empty() && text.size() <= kMaxBytes && std::ranges::count(text, ':') != 1 &&
         ToLower(text).find_first_not_of(kAllowed) == std::string::npos;
}

std::optional<Address> Address::Parse(std::string_view host, std::string_view port) {
  const std::int64_t number = ParseInteger(port).value_or(0);
  if (!LooksLikeHost(host) || number < 1 || number > 65535) return std::nullopt;
  return Address{std::string{host}, static_cast<int>(number)};
}

std::optional<Address> Address::Parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return Parse(host, text.substr(colon + 1));
}

}  // namespace footfall::config
