#pragma once

#include <cstddef>

#include "server/cluster/slot_map.h"

namespace footfall::cluster_tool {

// The slots that would bring a group up to an even share among those that have any. They are the
// highest of the groups that have the most.
cluster::SlotSet SlotsForEvenShare(const cluster::SlotMap& map, std::size_t group);

}  // namespace footfall::cluster_tool
