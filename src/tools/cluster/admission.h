// Whether servers are fit to join a cluster. All are looked at before any is changed.
#pragma once

#include <vector>

#include "base/status.h"
#include "tools/cluster/survey.h"

namespace footfall::cluster_tool {

// Clients and nodes on other machines are given the map's addresses.
absl::Status CheckAddresses(const cluster::SlotMap& map);

// Those of the group's nodes that are in no cluster yet. The others must be in that of `known`.
absl::StatusOr<std::vector<config::Address>> FindNewcomers(Nodes& nodes,
                                                           const cluster::Group& group,
                                                           const cluster::SlotMap& known);

// A newcomer must be empty, or already follow one of its group. True if it is empty.
absl::StatusOr<bool> CheckEmptyOrFollowing(Nodes& nodes, const config::Address& server,
                                           const cluster::Group& group);

// A replica that stayed outside would answer for slots that have left, and Sentinel could promote
// it.
absl::Status CheckReplicasAreListed(Nodes& nodes, const cluster::Group& group);

}  // namespace footfall::cluster_tool
