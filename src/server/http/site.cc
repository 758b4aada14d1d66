#include "server/http/site.h"

#include <memory>
#include <string_view>
#include <utility>

#include "server/http/assets.h"
#include "server/http/guard.h"
#include "server/http/routes.h"

namespace footfall::http {
namespace {

constexpr std::pair<std::string_view, Outcome (*)(LocalClient&, const Request&)> kRoutes[] = {
    {"/api/series", ListSeries},      {"/api/ranking", RankSeries},
    {"/api/policy", GetPolicy},       {"/api/report", GetReport},
    {"/api/trend", GetTrend},         {"/api/trend.csv", GetTrendAsCsv},
    {"/api/overlap", GetOverlap},     {"/api/dimensions", GetDimensions},
    {"/api/breakdown", GetBreakdown}, {"/api/new", GetNewVisitors},
    {"/api/retention", GetRetention}, {"/api/funnel", GetFunnel},
    {"/api/status", GetStatus},       {"/api/server", GetServer},
    {"/api/files", GetFiles},         {"/api/slots", GetSlots},
    {"/metrics", GetMetrics},
};

constexpr std::pair<std::string_view, int> kStatusOfCode[] = {
    {"NOAUTH", 401},     {"WRONGPASS", 401},   {"NOPERM", 403},     {"DENIED", 403},
    {"NOTFOUND", 404},   {"EXPIRED", 410},     {"INCOMPLETE", 410}, {"WRONGTYPE", 409},
    {"INVALIDOBJ", 409}, {"IDENTITY", 409},    {"BUSY", 503},       {"MASTERDOWN", 503},
    {"LOADING", 503},    {"CLUSTERDOWN", 503}, {"TRYAGAIN", 503},
};

Response Refusal(std::string_view error, const Request& request) {
  int status = 400;
  for (const auto& [code, known] : kStatusOfCode) {
    if (error.substr(0, error.find(' ')) == code) status = known;
  }
  // Another user may have the right, and a browser asks for a login only on 401.
  if (error.starts_with("NOPERM") && !request.authorization) status = 401;
  Response response = ErrorResponse(error, status);
  if (status == 401)
    response.headers["WWW-Authenticate"] = R"(Basic realm="Footfall", charset="UTF-8")";
  return response;
}

// It is open to all, so it gives an error's code and no more.
Response Health(LocalClient& client) {
  const std::optional<std::string> error = client.HealthProblem();
  if (!error) return {.body = "ok\n"};
  return {.status = 503, .body = error->substr(0, error->find(' ')) + '\n'};
}

Outcome Route(LocalClient& client, const Request& request) {
  const std::string_view path = request.path;
  if (path == "/healthz") return Health(client);
  FOOTFALL_RETURN_IF_ERROR(LetIn(client, request));
  for (const auto& [known, answer] : kRoutes) {
    if (path == known) return answer(client, request);
  }
  if (path.starts_with('/')) {
    if (auto asset = FindAsset(path == "/" ? "index.html" : path.substr(1)))
      return *std::move(asset);
  }
  return Error("NOTFOUND There is nothing at this path.");
}

}  // namespace

Response Serve(const dispatch::Services& services, const Request& request) {
  const auto client = std::make_unique<LocalClient>(services, request);
  Outcome outcome = Route(*client, request);
  Response response =
      outcome.ok() ? *std::move(outcome) : Refusal(Message(outcome.status()), request);
  response.headers.insert({
      {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "no-referrer"},
      {"Cache-Control", "no-store"},
  });
  return response;
}

}  // namespace footfall::http
