// Servers that start alone, and `footfall cluster` to make a cluster of them.
#pragma once

#include <string>
#include <string_view>

#include "cluster/sentinels.h"

namespace footfall::test {

// With the AOF, which a cluster needs to change, and with DEBUG HOLD-MOVE.
void StartAlone(FootfallProcess& server, const Words& more_flags = {});

// `footfall cluster ARGUMENTS`, sent to that node.
Words ClusterTool(const ServerProcess& node, std::string_view arguments);
// What it printed. It must end with that status.
std::string RunClusterTool(const ServerProcess& node, std::string_view arguments, int status = 0);

// A field of CLUSTER STATUS, or of one of its parts, such as "move" and "step". "" for nil.
std::string StatusField(const ServerProcess& node, std::string_view name,
                        std::string_view inner_name = "");
// Until it takes part in no move.
void AwaitRest(const ServerProcess& node);

// Sends a command to that node, and then wherever MOVED says.
Reply RunFollowing(const ServerProcess& node, const Words& command);

// redis-cli --cluster check, once the nodes have had time to agree.
void ExpectClusterCheckToPass(const ServerProcess& node, int primaries);

}  // namespace footfall::test
