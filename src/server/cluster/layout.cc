#include "server/cluster/layout.h"

namespace footfall::cluster {

// A node that has not told its ports is taken to have this one's, as nodes often share their
// settings. Behind NAT the map has neither of them, and then its port stands.
config::Address Layout::AddressFor(const Node& node, bool is_tls) const {
  const auto told = ports.find(node.id);
  const Ports both = told == ports.end() ? own_ports : told->second;
  const int wanted = is_tls ? both.tls : both.plain;
  const int other = is_tls ? both.plain : both.tls;
  return {node.address.host,
          node.address.port == other && wanted != 0 ? wanted : node.address.port};
}

}  // namespace footfall::cluster
