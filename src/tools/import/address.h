// One spelling for each client address, so that a client is one visitor in every log.
#pragma once

#include <string>
#include <string_view>

namespace footfall::importer {

// Whether `text` is an IPv4 or IPv6 address and nothing more.
bool IsAddress(std::string_view text);

// The same, but it may have a port, or be the first of a list.
bool StartsWithAddress(std::string_view text);

// Whether `text` could stand in for an address: as a host's name, or a hash, does.
bool IsClientName(std::string_view text);

// Appends the first address of a list such as X-Forwarded-For, without its port. IPv6 is spelled
// as inet_ntop does, and as IPv4 if it is mapped from that. Other text is appended as it is, but
// for a port. False if that is not even a client's name.
bool AppendAddress(std::string& out, std::string_view text);

}  // namespace footfall::importer
