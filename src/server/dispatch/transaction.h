#pragma once

#include "server/dispatch/request.h"
#include "server/sessions/session.h"

namespace footfall::commands {

// Adds a request that has passed its checks to the session's transaction, and replies QUEUED.
void Enqueue(clients::Session& session, const Request& request);

// Forgets the queued commands and the watched keys.
void EndTransaction(clients::Session& session);

}  // namespace footfall::commands
