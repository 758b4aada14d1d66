#pragma once

#include "server/commands/handler.h"
#include "server/commands/info_text.h"

namespace footfall::commands {

// INFO replication, from which Sentinel learns all that it knows of a server.
void ReplicationSection(const Call& call, InfoText& info);

}  // namespace footfall::commands
