#pragma once

#include "server/dispatch/request.h"
#include "server/sessions/session.h"

namespace footfall::dispatch {

// Adds a request that has passed its checks to the session's transaction, and replies QUEUED.
void Enqueue(sessions::Session& session, const Request& request);

// Forgets the queued commands and the watched keys.
void EndTransaction(sessions::Session& session);

}  // namespace footfall::dispatch
