// A command's row in the shapes that Redis gives clients.
#pragma once

#include "formats/resp/writer.h"
#include "server/commands/common/handler.h"

namespace footfall::commands {

// An element of COMMAND and COMMAND INFO. Cluster clients find a command's keys by it.
void WriteCommandInfo(resp::Writer& reply, const Command& command);

// A name and its value in the map of COMMAND DOCS.
void WriteCommandDocs(resp::Writer& reply, const Command& command);

// The flags of a key, such as RW, access and update.
void WriteKeyFlags(resp::Writer& reply, acl::Access access);

}  // namespace footfall::commands
