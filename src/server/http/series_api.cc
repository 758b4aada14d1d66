#include "server/http/question.h"
#include "server/http/routes.h"

namespace footfall::http {
namespace {

Outcome AsResponse(const absl::StatusOr<Json>& reply) {
  if (!reply.ok()) return reply.status();
  return JsonResponse(*reply);
}

}  // namespace

Outcome GetPolicy(LocalClient& client, const Request& request) {
  return AsResponse(AskAboutSeries(client, request, "UV.INFO", {}));
}

Outcome GetReport(LocalClient& client, const Request& request) {
  return AsResponse(
      AskAboutSeries(client, request, "UV.REPORT", WithFilters({PeriodOf(request)}, request)));
}

Outcome GetNewVisitors(LocalClient& client, const Request& request) {
  return AsResponse(
      AskAboutSeries(client, request, "UV.NEW", WithFilters({PeriodOf(request)}, request)));
}

Outcome GetOverlap(LocalClient& client, const Request& request) {
  const std::string_view other = request.Parameter("series-b", request.Parameter("series"));
  Words words = WithFilters({request.Parameter("period")}, request);
  words.insert(words.end(), {other, request.Parameter("period-b")});
  return AsResponse(AskAboutSeries(client, request, "UV.OVERLAP", WithFilters(words, request)));
}

}  // namespace footfall::http
