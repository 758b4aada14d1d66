#pragma once

#include <string>

#include "server/net/socket.h"

namespace footfall::net {

// These take a TCP endpoint.

// "127.0.0.1:6379" or "[::1]:6379".
std::string NameOf(const Protocol::endpoint& endpoint);
// The same without the port, or brackets.
std::string HostOf(const Protocol::endpoint& endpoint);
bool IsLoopback(const Protocol::endpoint& endpoint);

}  // namespace footfall::net
