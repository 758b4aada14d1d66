#pragma once

#include "server/dispatch/services.h"
#include "server/http/message.h"

namespace footfall::http {

// Answers a request for the dashboard, its API, the metrics or the health check. Thread-safe.
Response Serve(const dispatch::Services& services, const Request& request);

}  // namespace footfall::http
