// Cohorts and funnels. Their commands give bounds, but bounds that meet do not prove a count exact,
// so a second command asks that of the same visitors.
#include <string>
#include <string_view>
#include <utility>

#include "server/http/question.h"
#include "server/http/routes.h"
#include "server/http/steps.h"

namespace footfall::http {
namespace {

bool SaysExact(const absl::StatusOr<Json>& reply) {
  return reply.ok() && reply->is_object() && (*reply)["exact"] == 1;
}

}  // namespace

Outcome GetRetention(LocalClient& client, const Request& request) {
  const std::string_view period = PeriodOf(request);
  const std::string_view who = request.Parameter("visitors", "all");
  if (who != "all" && who != "new") return Error("ERR visitors must be all or new");
  Words words = {period, request.Parameter("step", "week")};
  if (who == "new") words.emplace_back("NEW");
  const absl::StatusOr<Json> lines =
      AskAboutSeries(client, request, "UV.RETENTION", WithFilters(words, request));
  const auto steps = lines.ok() ? Steps::Of(client, request) : lines.status();
  if (!steps.ok()) return steps.status();

  Json cohorts = Json::array();
  bool bounds_meet = true;
  for (const Json& line : *lines) {
    Json returning = Json::array();
    for (const Json& cell : line[2]) {
      returning.push_back({{"visitors", cell[0]}, {"low", cell[1]}, {"high", cell[2]}});
      bounds_meet = bounds_meet && cell[1] == cell[2];
    }
    Json cohort = steps->Describe(line[0].get_ref<const std::string&>());
    cohort["visitors"] = line[1];
    cohort["returning"] = std::move(returning);
    cohorts.push_back(std::move(cohort));
  }
  // New visitors are told by all earlier ones, whatever the filters, as UV.NEW tells them.
  const bool is_exact =
      bounds_meet &&
      SaysExact(AskAboutSeries(client, request, "UV.REPORT", WithFilters({period}, request))) &&
      (who == "all" || SaysExact(AskAboutSeries(client, request, "UV.NEW", {period})));
  return JsonResponse({{"cohorts", cohorts}, {"exact", is_exact ? 1 : 0}});
}

Outcome GetFunnel(LocalClient& client, const Request& request) {
  const std::string_view dimension = request.Parameter("dimension");
  const Words values = request.Parameters("value");
  if (dimension.empty() || values.empty())
    return Error("ERR a funnel needs the parameters dimension and value");
  if (!WithFilters({}, request).empty()) return Error("ERR a funnel takes no filters");
  Words words = {PeriodOf(request), dimension};
  words.insert(words.end(), values.begin(), values.end());
  const absl::StatusOr<Json> lines = AskAboutSeries(client, request, "UV.FUNNEL", words);
  if (!lines.ok()) return lines.status();

  Json steps = Json::array();
  bool bounds_meet = true;
  for (const Json& line : *lines) {
    steps.push_back({{"name", line[0]},
                     {"id", PercentEncoded(line[0].get_ref<const std::string&>())},
                     {"visitors", line[1]},
                     {"low", line[2]},
                     {"high", line[3]}});
    bounds_meet = bounds_meet && line[2] == line[3];
  }
  Words any_step = {PeriodOf(request)};
  for (const std::string_view value : values)
    any_step.insert(any_step.end(), {"WHERE", dimension, value});
  const bool is_exact =
      bounds_meet && SaysExact(AskAboutSeries(client, request, "UV.REPORT", any_step));
  return JsonResponse({{"steps", steps}, {"exact", is_exact ? 1 : 0}});
}

}  // namespace footfall::http
