#include <string>

#include "server/http/question.h"
#include "server/http/routes.h"

namespace footfall::http {

Outcome GetDimensions(LocalClient& client, const Request& request) {
  const absl::StatusOr<Json> counts =
      AskAboutSeries(client, request, "UV.DIMENSIONS", {PeriodOf(request)});
  if (!counts.ok()) return counts.status();
  Json rows = Json::array();
  for (const auto& [name, values] : counts->items()) {
    rows.push_back({{"name", name}, {"id", PercentEncoded(name)}, {"values", values}});
  }
  return JsonResponse({{"dimensions", rows}});
}

Outcome GetBreakdown(LocalClient& client, const Request& request) {
  if (request.Parameters("dimension").empty())
    return Error("ERR the parameter dimension is missing");
  Words words = WithFilters({PeriodOf(request), request.Parameter("dimension")}, request);
  words.insert(words.end(), {"LIMIT", request.Parameter("limit", "20"), "ORDER",
                             request.Parameter("order", "visitors")});
  const absl::StatusOr<Json> lines = AskAboutSeries(client, request, "UV.BREAKDOWN", words);
  if (!lines.ok()) return lines.status();
  Json rows = Json::array();
  for (const Json& line : *lines) {
    rows.push_back({{"name", line[0]},
                    {"id", PercentEncoded(line[0].get_ref<const std::string&>())},
                    {"visitors", line[1]},
                    {"views", line[2]},
                    {"status", line[3]}});
  }
  return JsonResponse({{"rows", rows}});
}

}  // namespace footfall::http
