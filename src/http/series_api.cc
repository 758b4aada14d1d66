#include <string>
#include <vector>

#include <fmt/format.h>

#include "hll/bounds.h"
#include "http/routes.h"

namespace footfall::http {
namespace {

// The command with every series of the request, and then those words.
absl::StatusOr<Json> AskAboutSeries(Guest& guest, const Request& request, std::string_view command,
                                    const std::vector<std::string_view>& last_words) {
  std::vector<std::string_view> words = request.Parameters("series");
  if (words.empty()) return Error("ERR the parameter series is missing");
  words.insert(words.begin(), command);
  words.insert(words.end(), last_words.begin(), last_words.end());
  return guest.Call(words);
}

Outcome AsResponse(const absl::StatusOr<Json>& reply) {
  if (!reply.ok()) return reply.status();
  return JsonResponse(*reply);
}

absl::StatusOr<Json> ReadTrend(Guest& guest, const Request& request) {
  absl::StatusOr<Json> steps =
      AskAboutSeries(guest, request, "UV.TREND",
                     {request.Parameter("period", "30d"), request.Parameter("step", "day")});
  if (!steps.ok()) return steps;
  for (Json& step : *steps) {
    const Json visitors = step[1];
    const hll::Bounds bounds =
        hll::BoundsOf(visitors.is_null() ? 0 : visitors.get<std::uint64_t>());
    step = {{"label", step[0]},
            {"visitors", visitors},
            {"low", visitors.is_null() ? visitors : Json(bounds.low)},
            {"high", visitors.is_null() ? visitors : Json(bounds.high)},
            {"views", step[2]},
            {"status", step[3]}};
  }
  return steps;
}

// A spreadsheet would run a cell that starts like a formula, even in quotes.
std::string CsvText(std::string_view bytes) {
  std::string cell = bytes.find_first_of("=+-@\t\r\n ") == 0 ? "\"'" : "\"";
  for (const char c : AsUtf8(bytes)) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace

Outcome GetPolicy(Guest& guest, const Request& request) {
  return AsResponse(AskAboutSeries(guest, request, "UV.INFO", {}));
}

Outcome GetReport(Guest& guest, const Request& request) {
  return AsResponse(
      AskAboutSeries(guest, request, "UV.REPORT", {request.Parameter("period", "30d")}));
}

Outcome GetTrend(Guest& guest, const Request& request) {
  return AsResponse(ReadTrend(guest, request));
}

Outcome GetTrendAsCsv(Guest& guest, const Request& request) {
  const absl::StatusOr<Json> steps = ReadTrend(guest, request);
  if (!steps.ok()) return steps.status();
  const std::string series =
      CsvText(fmt::format("{}", fmt::join(request.Parameters("series"), " ")));
  Response response{.type = "text/csv; charset=utf-8",
                    .body = "series,label,visitors,low,high,views,status\r\n",
                    .headers = {{"Content-Disposition", R"(attachment; filename="visitors.csv")"}}};
  for (const Json& step : *steps) {
    response.body += series;
    for (const Json& cell : step) {
      response.body += ',';
      if (!cell.is_null())
        response.body += cell.is_string() ? cell.get<std::string>() : cell.dump();
    }
    response.body += "\r\n";
  }
  return response;
}

Outcome GetOverlap(Guest& guest, const Request& request) {
  const std::string_view other = request.Parameter("series-b", request.Parameter("series"));
  return AsResponse(
      AskAboutSeries(guest, request, "UV.OVERLAP",
                     {request.Parameter("period"), other, request.Parameter("period-b")}));
}

}  // namespace footfall::http
