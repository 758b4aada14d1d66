#pragma once

#include "server/dispatch/request.h"
#include "server/dispatch/services.h"

namespace footfall::dispatch {

// Has the client wait if a pause covers its request, which it must then try again. Call it with the
// request's locks held, so that no write slips past the start of a pause.
bool HoldIfPaused(const Request& request, sessions::Session& session, const Services& services);

// The same for a request that is about to be refused with that error. In a FAILOVER or the handover
// of slots, this server lets go before the other has taken over, and a client that was sent on at
// once would be refused there too.
bool HoldIfSentOnTooSoon(std::string_view error, sessions::Session& session,
                         const Services& services);

}  // namespace footfall::dispatch
