// One spelling for each client address, so that a client is one visitor in every log.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::importer {

// Whether `text` is an IPv4 or IPv6 address and nothing more.
bool IsAddress(std::string_view text);

// The same, but it may have a port, or be the first of a list.
bool StartsWithAddress(std::string_view text);

// Whether `text` could stand in for an address: as a host's name, or a hash, does.
bool IsClientName(std::string_view text);

// An IPv4 address is held as the IPv6 address that is mapped from it.
using Address = std::array<std::uint8_t, 16>;
inline constexpr int kAddressBits = 128;

// Of `text` as in StartsWithAddress.
std::optional<Address> ParseAddress(std::string_view text);

struct Network {
  // 192.0.2.0/24, 2001:db8::/32, or one address.
  static absl::StatusOr<Network> Parse(std::string_view text);

  bool Contains(const Address& address) const;
  std::string Name() const;

  Address first;
  int bits;
};

// Whether it is private, loopback or link-local, or in one of `proxies`.
bool IsTrusted(const Address& address, std::span<const Network> proxies);

// The part of `peer` or of the forwarded-for list that names the client. The list is believed only
// if the peer is trusted or unknown.
std::string_view ChooseClient(std::string_view peer, std::string_view forwarded_for,
                              std::span<const Network> proxies);

// Appends the first address of a list such as X-Forwarded-For, without its port. IPv6 is cut to
// `ipv6_bits` and spelled as inet_ntop does, and as IPv4 if it is mapped from that. Other text is
// appended as it is, but for a port. False if that is not even a client's name.
bool AppendAddress(std::string& out, std::string_view text, int ipv6_bits = kAddressBits);

}  // namespace footfall::importer
