#pragma once

#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {

// Starts a server whose full syncs do not wait for more replicas.
void StartForSyncs(ServerProcess& server, std::string_view more_flags = "");

std::string InfoOf(const ServerProcess& server, std::string_view field);
void AwaitInfo(const ServerProcess& server, std::string_view field, std::string_view value);

// Sends REPLICAOF, and does not wait.
void Follow(const ServerProcess& replica, int primary_port);
// Waits until the replica has all that the primary has done so far.
void AwaitInStep(const ServerProcess& replica, const ServerProcess& primary);
inline void FollowAndAwait(const ServerProcess& replica, const ServerProcess& primary) {
  Follow(replica, primary.port());
  AwaitInStep(replica, primary);
}
// The same, and then checks keys, bytes and deadlines.
void ExpectConverged(const ServerProcess& replica, const ServerProcess& primary);

}  // namespace footfall::test
