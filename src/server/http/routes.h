// What each path answers; docs/dashboard.md has the formats. A failure's message is an error reply.
#pragma once

#include "base/status.h"
#include "server/http/local_client.h"
#include "server/http/message.h"

namespace footfall::http {

using Outcome = absl::StatusOr<Response>;

Outcome ListSeries(LocalClient& client, const Request& request);
Outcome RankSeries(LocalClient& client, const Request& request);

Outcome GetPolicy(LocalClient& client, const Request& request);
Outcome GetReport(LocalClient& client, const Request& request);
Outcome GetTrend(LocalClient& client, const Request& request);
Outcome GetTrendAsCsv(LocalClient& client, const Request& request);
Outcome GetOverlap(LocalClient& client, const Request& request);
Outcome GetDimensions(LocalClient& client, const Request& request);
Outcome GetBreakdown(LocalClient& client, const Request& request);
Outcome GetNewVisitors(LocalClient& client, const Request& request);
Outcome GetRetention(LocalClient& client, const Request& request);
Outcome GetFunnel(LocalClient& client, const Request& request);

Outcome GetStatus(LocalClient& client, const Request& request);
Outcome GetFiles(LocalClient& client, const Request& request);
Outcome GetServer(LocalClient& client, const Request& request);
Outcome GetSlots(LocalClient& client, const Request& request);

Outcome GetMetrics(LocalClient& client, const Request& request);

}  // namespace footfall::http
