// A node's role, in the file `cluster-role` of its data directory, because the nodes may share
// their configuration. It is one line: "replicaof HOST PORT" or "replicaof no one".
#pragma once

#include <optional>

#include "base/io/file_system.h"
#include "base/status.h"
#include "server/cluster/topology.h"
#include "server/config/settings.h"

namespace footfall::cluster {

// Stores the setting replicaof.
absl::Status SaveRole(io::FileSystem& files, const config::Settings& settings);

// The primary to follow at the start, if any: as stored, or else as the setting replicaof or the
// map says.
absl::StatusOr<std::optional<config::Address>> FirstPrimary(const Topology& topology,
                                                            const config::Settings& settings);

}  // namespace footfall::cluster
