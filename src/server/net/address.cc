#include "server/net/address.h"

#include <cstring>

#include <asio/ip/tcp.hpp>
#include <fmt/core.h>

#include "base/check.h"

namespace footfall::net {
namespace {

asio::ip::tcp::endpoint AsTcp(const Protocol::endpoint& endpoint) {
  asio::ip::tcp::endpoint tcp_endpoint;
  FOOTFALL_CHECK(endpoint.size() <= tcp_endpoint.capacity());
  std::memcpy(tcp_endpoint.data(), endpoint.data(), endpoint.size());
  return tcp_endpoint;
}

}  // namespace

std::string NameOf(const Protocol::endpoint& endpoint) {
  const asio::ip::tcp::endpoint named = AsTcp(endpoint);
  const std::string address = named.address().to_string();
  return named.address().is_v6() ? fmt::format("[{}]:{}", address, named.port())
                                 : fmt::format("{}:{}", address, named.port());
}

std::string HostOf(const Protocol::endpoint& endpoint) {
  return AsTcp(endpoint).address().to_string();
}

bool IsLoopback(const Protocol::endpoint& endpoint) {
  return AsTcp(endpoint).address().is_loopback();
}

}  // namespace footfall::net
