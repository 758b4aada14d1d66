#pragma once

#include "server/dispatch/request.h"
#include "server/dispatch/services.h"

namespace footfall::dispatch {

// Has the client wait if a pause covers its request, which it must then try again. Call it with the
// request's locks held, so that no write slips past the start of a pause.
bool HoldIfPaused(const Request& request, sessions::Session& session, const Services& services);

}  // namespace footfall::dispatch
