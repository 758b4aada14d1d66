// What each path answers; docs/dashboard.md has the formats. A failure's message is an error reply.
#pragma once

#include "base/status.h"
#include "server/http/guest.h"
#include "server/http/message.h"

namespace footfall::http {

using Outcome = absl::StatusOr<Response>;

Outcome ListSeries(Guest& guest, const Request& request);

Outcome GetPolicy(Guest& guest, const Request& request);
Outcome GetReport(Guest& guest, const Request& request);
Outcome GetTrend(Guest& guest, const Request& request);
Outcome GetTrendAsCsv(Guest& guest, const Request& request);
Outcome GetOverlap(Guest& guest, const Request& request);

Outcome GetServer(Guest& guest, const Request& request);
Outcome GetSlots(Guest& guest, const Request& request);

Outcome GetMetrics(Guest& guest, const Request& request);

}  // namespace footfall::http
