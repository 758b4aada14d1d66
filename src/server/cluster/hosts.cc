#include "server/cluster/hosts.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

namespace footfall::cluster {
namespace {

// Each is the bytes of a socket address with no port.
std::vector<std::string> Resolve(const std::string& host) {
  std::vector<std::string> addresses;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) return addresses;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    addresses.emplace_back(reinterpret_cast<const char*>(each->ai_addr), each->ai_addrlen);
  }
  freeaddrinfo(first);
  return addresses;
}

bool IsSameHost(const std::string& one, const std::string& other) {
  if (one == other) return true;
  const std::vector<std::string> addresses = Resolve(one);
  return std::ranges::find_first_of(addresses, Resolve(other)) != addresses.end();
}

bool IsOfThisMachine(const std::string& host) {
  return std::ranges::any_of(Resolve(host), [](const std::string& bytes) {
    sockaddr_storage address{};
    bytes.copy(reinterpret_cast<char*>(&address), sizeof address);
    const int probe = socket(address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0) return false;
    const bool binds = bind(probe, reinterpret_cast<const sockaddr*>(&address),
                            static_cast<socklen_t>(bytes.size())) == 0;
    close(probe);
    return binds;
  });
}

bool ListensOn(const std::string& host, const config::Settings& settings) {
  return std::ranges::any_of(settings.bind, [&](const std::string& word) {
    const std::string bound = word.substr(word.starts_with('-') ? 1 : 0);
    const bool is_any = bound == "*" || bound == "::*" || bound == "0.0.0.0" || bound == "::";
    return is_any ? IsOfThisMachine(host) : IsSameHost(host, bound);
  });
}

bool IsThisServer(const config::Address& node, const config::Settings& settings) {
  const bool has_port = settings.cluster_announce_port != 0
                            ? node.port == settings.cluster_announce_port
                            : node.port == settings.port || node.port == settings.tls_port;
  if (!has_port) return false;
  const std::string& announced = settings.cluster_announce_ip;
  return announced.empty() ? ListensOn(node.host, settings) : node.host == announced;
}

}  // namespace

absl::StatusOr<NodeIndex> FindOwnIndex(const SlotMap& map, const config::Settings& settings) {
  std::vector<NodeIndex> matches;
  for (std::size_t group = 0; group < map.groups().size(); ++group) {
    const std::vector<Node>& nodes = map.groups()[group].nodes;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      if (IsThisServer(nodes[node].address, settings)) matches.push_back({group, node});
    }
  }
  if (matches.size() == 1) return matches.front();
  return Error(
      "{} has this server's port and address; check port and bind, or set cluster-announce-ip and "
      "cluster-announce-port",
      matches.empty() ? "no node" : "more than one node");
}

std::optional<std::size_t> FindNode(const Group& group, const config::Address& address) {
  const auto found = std::ranges::find_if(group.nodes, [&](const Node& node) {
    return node.address.port == address.port && IsSameHost(node.address.host, address.host);
  });
  if (found == group.nodes.end()) return std::nullopt;
  return found - group.nodes.begin();
}

}  // namespace footfall::cluster
