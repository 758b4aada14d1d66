#include "tools/logs/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>

#include <optional>

#include "base/numbers.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

constexpr int kMappedBytes = 12;
constexpr int kMappedBits = 8 * kMappedBytes;

constexpr Address Mapped(std::uint8_t first, std::uint8_t second = 0) {
  return {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, first, second};
}

// Unlike inet_pton it needs no copy of the text, and allows the zeros that some servers pad with.
// The address as a number, or -1. Every line has one, and most callers only ask whether it is one.
std::int64_t ParseDottedQuad(std::string_view text) {
  std::int64_t number = 0;
  std::size_t at = 0;
  for (int part = 0; part < 4; ++part) {
    if (part > 0 && (at == text.size() || text[at++] != '.')) return -1;
    const std::size_t start = at;
    int value = 0;
    while (at < text.size() && at < start + 3 && IsDigit(text[at])) {
      value = value * 10 + (text[at++] - '0');
    }
    if (at == start || value > 0xff) return -1;
    number = number << 8 | value;
  }
  return at == text.size() ? number : -1;
}

std::optional<Address> ParseIpv4(std::string_view text) {
  std::int64_t number = ParseDottedQuad(text);
  if (number < 0) return std::nullopt;
  Address address = Mapped(0);
  for (std::size_t i = address.size(); i-- > kMappedBytes; number >>= 8)
    address[i] = static_cast<std::uint8_t>(number);
  return address;
}

std::optional<Address> ParseIpv6(std::string_view text) {
  text = text.substr(0, text.find('%'));  // The server's interface, as in fe80::1%eth0.
  char terminated[INET6_ADDRSTRLEN] = {};
  Address address{};
  if (text.copy(terminated, sizeof terminated - 1) < text.size()) return std::nullopt;
  if (inet_pton(AF_INET6, terminated, address.data()) != 1) return std::nullopt;
  return address;
}

std::optional<Address> ParseBareAddress(std::string_view text) {
  const std::optional<Address> address = ParseIpv4(text);
  return address ? address : ParseIpv6(text);
}

Address Masked(Address address, int bits) {
  for (std::uint8_t& byte : address) {
    byte &= static_cast<std::uint8_t>(0xff00 >> std::clamp(bits, 0, 8));
    bits -= 8;
  }
  return address;
}

bool IsMapped(const Address& address) { return Network{Mapped(0), kMappedBits}.Contains(address); }

void AppendSpelling(std::string& out, const Address& address) {
  char spelled[INET6_ADDRSTRLEN];
  out += IsMapped(address) ? inet_ntop(AF_INET, &address[kMappedBytes], spelled, sizeof spelled)
                           : inet_ntop(AF_INET6, address.data(), spelled, sizeof spelled);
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

bool IsAddress(std::string_view text) { return ParseDottedQuad(text) >= 0 || ParseIpv6(text); }

bool StartsWithAddress(std::string_view text) { return ParseAddress(text).has_value(); }

std::optional<Address> ParseAddress(std::string_view text) {
  const std::optional<Address> address = ParseIpv4(text);
  return address ? address : ParseBareAddress(FirstHost(text));
}

bool IsClientName(std::string_view text) {
  constexpr std::string_view kPunctuation = ".-_:[]+/=";
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return IsLetter(c) || IsDigit(c) || kPunctuation.find(c) != std::string_view::npos;
  });
}

absl::StatusOr<Network> Network::Parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view host = text.substr(0, slash);
  const std::optional<Address> address = ParseBareAddress(host);
  const int skipped = ParseIpv4(host) ? kMappedBits : 0;
  const std::int64_t length = slash == std::string_view::npos
                                  ? kAddressBits - skipped
                                  : ParseInteger(text.substr(slash + 1)).value_or(-1);
  if (!address || length < 0 || length > kAddressBits - skipped) {
    return Error("{} is not an address or a network, such as 198.51.100.0/24", Quoted(text));
  }
  const int prefix = skipped + static_cast<int>(length);
  return Network{Masked(*address, prefix), prefix};
}

bool Network::Contains(const Address& address) const {
  const int whole = bits / 8;
  return std::equal(first.begin(), first.begin() + whole, address.begin()) &&
         (bits % 8 == 0 || (first[whole] ^ address[whole]) >> (8 - bits % 8) == 0);
}

std::string Network::Name() const {
  std::string name;
  AppendSpelling(name, first);
  return fmt::format("{}/{}", name, IsMapped(first) ? bits - kMappedBits : bits);
}

[[gnu::flatten]] bool IsTrusted(const Address& address, std::span<const Network> proxies) {
  static constexpr Network kPrivate[] = {
      {Mapped(10), kMappedBits + 8},
      {Mapped(100, 64), kMappedBits + 10},  // Shared space, which clouds use for load balancers.
      {Mapped(127), kMappedBits + 8},
      {Mapped(169, 254), kMappedBits + 16},
      {Mapped(172, 16), kMappedBits + 12},
      {Mapped(192, 168), kMappedBits + 16},
      {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, kAddressBits},
      {{0xfc}, 7},
      {{0xfe, 0x80}, 10}};
  const auto contains = [&](const Network& network) { return network.Contains(address); };
  return std::ranges::any_of(kPrivate, contains) || std::ranges::any_of(proxies, contains);
}

std::string_view ChooseClient(std::string_view peer, std::string_view forwarded_for,
                              std::span<const Network> proxies) {
  if (peer.find(',') != std::string_view::npos) {  // The list was logged in the peer's place.
    forwarded_for = peer;
  } else if (MeansNothing(forwarded_for)) {
    return peer;
  } else if (!MeansNothing(peer) && !peer.starts_with("unix:")) {
    const std::optional<Address> address = ParseAddress(peer);
    if (!address || !IsTrusted(*address, proxies)) return peer;
  }
  std::string_view insider;  // On an intranet, the clients are private too.
  while (!forwarded_for.empty()) {
    std::string_view hop = Trim(TakeUntil(forwarded_for, ','));
    if (!Take(hop, '+')) TakeWord(hop, "%20");  // A space, as IIS and CloudFront write it.
    const std::optional<Address> address = ParseAddress(hop);
    if (!address) continue;
    if (!IsTrusted(*address, proxies)) return hop;
    // With a port it is more likely an upstream server, logged where the list usually is.
    if (insider.empty() && IsAddress(hop)) insider = hop;
  }
  return insider.empty() ? peer : insider;
}

bool AppendAddress(std::string& out, std::string_view text, int ipv6_bits) {
  const bool is_bare = ParseDottedQuad(text) >= 0;
  const std::string_view first = is_bare ? text : FirstHost(text);
  if (is_bare || ParseIpv4(first)) {
    out += first;
    return true;
  }
  const std::optional<Address> address = ParseIpv6(first);
  if (!address) return AppendClientName(out, text);
  AppendSpelling(out, IsMapped(*address) ? *address : Masked(*address, ipv6_bits));
  return true;
}

}  // namespace footfall::importer
