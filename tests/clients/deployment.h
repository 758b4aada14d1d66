#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/cluster.h"
#include "cluster/watched_pair.h"

namespace footfall::test {

enum class Topology : std::uint8_t { kStandalone, kSentinel, kCluster };
inline constexpr std::array kTopologies = {Topology::kStandalone, Topology::kSentinel,
                                           Topology::kCluster};
std::ostream& operator<<(std::ostream& out, Topology topology);

// Servers that admit only the users of docs/security.md, and count views for "uv*".
class Deployment {
 public:
  struct Primary {
    const FootfallProcess* server;
    std::string tag;  // A hash tag that it serves.
  };

  explicit Deployment(Topology topology);

  static Client ConnectAsAdmin(const FootfallProcess& server);

  Topology topology() const { return topology_; }
  // Where a client starts: at the server, a Sentinel or one of the nodes.
  const std::string& address() const { return address_; }
  const std::vector<Primary>& primaries() const { return primaries_; }

  // The commands, keys and channels that any of the servers has refused to a user.
  std::set<std::string> Denials() const;

 private:
  void SetUp(const FootfallProcess& primary, const FootfallProcess* replica, std::string tag);

  Topology topology_;
  std::optional<FootfallProcess> standalone_;
  std::optional<WatchedPair> pair_;
  std::optional<Cluster> cluster_;
  std::string address_;
  std::vector<Primary> primaries_;
  std::vector<const FootfallProcess*> servers_;
};

}  // namespace footfall::test
