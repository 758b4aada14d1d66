// Which node of the map an address means. These may ask the resolver, and so may be slow.
#pragma once

#include <cstddef>
#include <optional>

#include "base/status.h"
#include "server/cluster/slot_map.h"
#include "server/config/settings.h"

namespace footfall::cluster {

// The node that has this server's port, and an address that this server listens on.
absl::StatusOr<NodeIndex> FindOwnIndex(const SlotMap& map, const config::Settings& settings);

// The index of the node with that address, or with a name for it.
std::optional<std::size_t> FindNode(const Group& group, const config::Address& address);

}  // namespace footfall::cluster
