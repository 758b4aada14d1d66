// The id of the history that a replica last followed, in the file `primary-history` of its data
// directory. After its own restart, that tells it whether its primary has restarted too.
#pragma once

#include <string>

#include "server/replication/local_server.h"

namespace footfall::replication {

// Empty if it is not known.
std::string RecallHistoryId(const LocalServer& server);
void StoreHistoryId(const LocalServer& server, const std::string& id);

}  // namespace footfall::replication
