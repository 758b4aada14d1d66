// Whether this server is the one to run a command, given its role and its place in a cluster.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "server/dispatch/command.h"
#include "server/dispatch/worker.h"
#include "server/sessions/session.h"

namespace footfall::dispatch {

inline constexpr std::string_view kReadOnlyReplica =
    "READONLY You can't write against a read only replica.";
// For the UV commands that read. Redis's own answer from the empty keyspace, as they do there.
inline constexpr std::string_view kNoCopyYet =
    "MASTERDOWN This replica has no copy of its primary's data yet";
// Clients compare the whole error, to tell a server that is not in a cluster.
inline constexpr std::string_view kNotACluster = "ERR This instance has cluster support disabled";

// MOVED, if another node of the cluster serves that slot, or CLUSTERDOWN if none does.
std::optional<std::string> Redirection(const Worker& worker, const sessions::Session& session,
                                       int slot, bool writes);

// The error for a write on a replica, or on a primary that may have been replaced or has too few
// replicas.
std::optional<std::string> RefusalOfWriteByRole(const Worker& worker);

// The error for a command that would read stale data, where that is not wanted.
std::optional<std::string_view> RefusalOfStaleRead(const Worker& worker, const Command& command);

// The keys that no client of the cluster can reach: those of other groups' slots, and of other
// databases than 0. Counting needs every shard, and warning takes them.
std::size_t CountForeignKeys(const Services& services);
void WarnOfForeignKeys(const Services& services);

}  // namespace footfall::dispatch
