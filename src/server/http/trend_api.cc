#include <cstdint>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "server/http/question.h"
#include "server/http/routes.h"
#include "server/http/steps.h"
#include "sketch/hll/bounds.h"

namespace footfall::http {
namespace {

// At standard precision, a count's bounds follow from the count.
void AddCounts(const Json& line, Json& step) {
  const Json& visitors = line[1];
  const hll::Bounds bounds = hll::BoundsOf(visitors.is_null() ? 0 : visitors.get<std::uint64_t>());
  step["visitors"] = visitors;
  step["low"] = visitors.is_null() ? visitors : Json(bounds.low);
  step["high"] = visitors.is_null() ? visitors : Json(bounds.high);
  step["views"] = line[2];
  step["status"] = line[3];
}

// At high precision they depend on what each day holds, which only a report tells. Its counts are
// taken too, because visitors may have come meanwhile.
absl::Status TakeCountsFromReport(LocalClient& client, const Request& request, Json& step) {
  const std::string days = fmt::format("{}..{}", step["first-day"].get<std::string>(),
                                       step["last-day"].get<std::string>());
  absl::StatusOr<Json> report =
      AskAboutSeries(client, request, "UV.REPORT", WithFilters({days}, request));
  if (!report.ok()) return report.status();
  for (const char* field : {"visitors", "low", "high", "views", "exact"})
    step[field] = (*report)[field];
  return absl::OkStatus();
}

absl::StatusOr<Json> ReadTrend(LocalClient& client, const Request& request) {
  const absl::StatusOr<Json> lines =
      AskAboutSeries(client, request, "UV.TREND",
                     WithFilters({PeriodOf(request), request.Parameter("step", "day")}, request));
  const auto steps = lines.ok() ? Steps::Of(client, request) : lines.status();
  if (!steps.ok()) return steps.status();
  Json trend = Json::array();
  for (const Json& line : *lines) {
    const std::string label = line[0];
    trend.push_back(steps->Describe(label));
    AddCounts(line, trend.back());
    if (!line[1].is_null() && steps->MayHaveHighPrecision(label))
      FOOTFALL_RETURN_IF_ERROR(TakeCountsFromReport(client, request, trend.back()));
  }
  return trend;
}

// The series is in no cell, where a spreadsheet might run it as a formula.
std::string CsvFileName(std::string_view series) {
  constexpr std::size_t kMaxBytes = 64;
  std::string name = "visitors-";
  for (const char c : series.substr(0, kMaxBytes)) {
    if (absl::ascii_isalnum(c) || !name.ends_with('-')) name += absl::ascii_isalnum(c) ? c : '-';
  }
  if (name.ends_with('-')) name.pop_back();
  return name + ".csv";
}

// Browsers prefer the second name, which may be in any alphabet.
std::string CsvDisposition(const Request& request) {
  constexpr std::size_t kMaxBytes = 128;
  const std::string_view series = request.Parameter("series");
  const std::string name =
      AsUtf8(fmt::format("{} {}.csv", series.substr(0, kMaxBytes), PeriodOf(request)));
  return fmt::format(R"(attachment; filename="{}"; filename*=UTF-8''{})", CsvFileName(series),
                     absl::StrReplaceAll(PercentEncoded(name), {{":", "-"}}));
}

}  // namespace

Outcome GetTrend(LocalClient& client, const Request& request) {
  const absl::StatusOr<Json> steps = ReadTrend(client, request);
  if (!steps.ok()) return steps.status();
  return JsonResponse({{"steps", *steps}});
}

Outcome GetTrendAsCsv(LocalClient& client, const Request& request) {
  const absl::StatusOr<Json> steps = ReadTrend(client, request);
  if (!steps.ok()) return steps.status();
  constexpr const char* kColumns[] = {"label", "first-day", "last-day", "clipped", "visitors",
                                      "low",   "high",      "views",    "status"};
  Response response{.type = "text/csv; charset=utf-8",
                    .body = fmt::format("{}\r\n", fmt::join(kColumns, ","))};
  response.headers["Content-Disposition"] = CsvDisposition(request);
  for (const Json& step : *steps) {
    std::vector<std::string> cells;
    for (const char* column : kColumns) {
      const Json& cell = step[column];
      cells.push_back(cell.is_string() ? cell.get<std::string>()
                                       : (cell.is_null() ? "" : cell.dump()));
    }
    response.body += fmt::format("{}\r\n", fmt::join(cells, ","));
  }
  return response;
}

}  // namespace footfall::http
