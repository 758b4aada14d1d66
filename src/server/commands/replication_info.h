#pragma once

#include "formats/resp/info_fields.h"
#include "server/commands/common/handler.h"

namespace footfall::commands {

// INFO replication, from which Sentinel learns all that it knows of a server.
void ReplicationSection(const Call& call, resp::InfoFields& info);
// For the section on clients, under Valkey's names.
void AddPauseFields(const Call& call, resp::InfoFields& info);

}  // namespace footfall::commands
