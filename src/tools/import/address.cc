#include "tools/import/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <optional>

#include "tools/import/words.h"

namespace footfall::importer {
namespace {

// By its shape alone, which is enough to tell it from a name.
bool IsIpv4(std::string_view text) {
  int dots = 0;
  for (const char c : text) {
    if (c != '.' && !IsDigit(c)) return false;
    dots += c == '.' ? 1 : 0;
  }
  return dots == 3 && text.front() != '.' && text.back() != '.';
}

std::optional<in6_addr> ParseIpv6(std::string_view text) {
  text = text.substr(0, text.find('%'));  // The server's interface, as in fe80::1%eth0.
  char terminated[INET6_ADDRSTRLEN] = {};
  in6_addr address{};
  if (text.copy(terminated, sizeof terminated - 1) < text.size()) return std::nullopt;
  if (inet_pton(AF_INET6, terminated, &address) != 1) return std::nullopt;
  return address;
}

std::string_view FirstHost(std::string_view list) {
  std::string_view text = Trim(TakeUntil(list, ','));
  if (Take(text, '[')) return TakeUntil(text, ']');
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || !IsNumber(text.substr(colon + 1))) return text;
  const std::string_view host = text.substr(0, colon);
  if (host.find(':') == std::string_view::npos) return host;
  // HAProxy and CloudFront put a port after IPv6 without brackets.
  return !ParseIpv6(text) && ParseIpv6(host) ? host : text;
}

// A host's name, without its port, or a hash.
bool AppendClientName(std::string& out, std::string_view text) {
  std::string_view port = text;
  const std::string_view host = TakeUntil(port, ':');
  const bool has_dot = text.find('.') != std::string_view::npos;
  const bool has_port = has_dot && IsNumber(port);
  out += has_port ? host : text;
  // Dots and a colon are otherwise a prefix, such as the name of the file that grep read.
  return IsClientName(text) && (!has_dot || has_port || port.empty());
}

}  // namespace

bool IsAddress(std::string_view text) { return IsIpv4(text) || ParseIpv6(text); }

bool StartsWithAddress(std::string_view text) { return IsIpv4(text) || IsAddress(FirstHost(text)); }

bool IsClientName(std::string_view text) {
  constexpr std::string_view kPunctuation = ".-_:[]+/=";
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return IsLetter(c) || IsDigit(c) || kPunctuation.find(c) != std::string_view::npos;
  });
}

bool AppendAddress(std::string& out, std::string_view text) {
  const std::string_view first = FirstHost(text);
  if (IsIpv4(first)) {
    out += first;
    return true;
  }
  const std::optional<in6_addr> address = ParseIpv6(first);
  if (!address) return AppendClientName(out, text);
  constexpr int kMappedOffset = 12;
  char spelled[INET6_ADDRSTRLEN];
  out += IN6_IS_ADDR_V4MAPPED(&*address)
             ? inet_ntop(AF_INET, &address->s6_addr[kMappedOffset], spelled, sizeof spelled)
             : inet_ntop(AF_INET6, &*address, spelled, sizeof spelled);
  return true;
}

}  // namespace footfall::importer
