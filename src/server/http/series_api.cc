#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "data/calendar/period.h"
#include "data/series/query.h"
#include "server/http/routes.h"
#include "sketch/hll/bounds.h"

namespace footfall::http {
namespace {

std::string_view PeriodOf(const Request& request) { return request.Parameter("period", "30d"); }

// The command with every series of the request, and then those words.
absl::StatusOr<Json> AskAboutSeries(LocalClient& client, const Request& request,
                                    std::string_view command,
                                    const std::vector<std::string_view>& last_words) {
  std::vector<std::string_view> words = request.Parameters("series");
  if (words.empty()) return Error("ERR the parameter series is missing");
  words.insert(words.begin(), command);
  words.insert(words.end(), last_words.begin(), last_words.end());
  return client.Call(words);
}

Outcome AsResponse(const absl::StatusOr<Json>& reply) {
  if (!reply.ok()) return reply.status();
  return JsonResponse(*reply);
}

// For a period that UV.TREND has taken.
absl::StatusOr<calendar::Days> DaysOfPeriod(LocalClient& client, const Request& request) {
  const absl::StatusOr<Json> policy = client.Call({"UV.INFO", request.Parameter("series")});
  if (!policy.ok()) return policy.status();
  const auto today =
      calendar::ParseLabel((*policy)["today"].get<std::string>(), calendar::Unit::kDay);
  if (calendar::ParseRecent(PeriodOf(request)))
    return calendar::kAllTime.days();  // It cuts no step.
  const auto period = series::Period::Parse(PeriodOf(request), today.value_or(calendar::Day()));
  if (!period.ok()) return period.status();
  return period->is_all_time() ? calendar::Days{period->days.first, today.value_or(calendar::Day())}
                               : period->days;
}

Json DescribeStep(const Json& step, calendar::Days period) {
  // A label is a period too: that of the whole day, week or month. An hour's starts with its day.
  const std::string label = step[0];
  const calendar::Days whole =
      calendar::ParsePeriod(label.substr(0, label.find('T')), period.first).value_or(period);
  const Json& visitors = step[1];
  const hll::Bounds bounds = hll::BoundsOf(visitors.is_null() ? 0 : visitors.get<std::uint64_t>());
  return {{"label", step[0]},
          {"first-day", calendar::Label(std::max(whole.first, period.first))},
          {"last-day", calendar::Label(std::min(whole.last, period.last))},
          {"clipped", !period.Contains(whole)},
          {"visitors", visitors},
          {"low", visitors.is_null() ? visitors : Json(bounds.low)},
          {"high", visitors.is_null() ? visitors : Json(bounds.high)},
          {"views", step[2]},
          {"status", step[3]}};
}

absl::StatusOr<Json> ReadTrend(LocalClient& client, const Request& request) {
  absl::StatusOr<Json> steps = AskAboutSeries(
      client, request, "UV.TREND", {PeriodOf(request), request.Parameter("step", "day")});
  const auto period = steps.ok() ? DaysOfPeriod(client, request) : steps.status();
  if (!period.ok()) return period.status();
  for (Json& step : *steps) step = DescribeStep(step, *period);
  return steps;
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

}  // namespace

Outcome GetPolicy(LocalClient& client, const Request& request) {
  return AsResponse(AskAboutSeries(client, request, "UV.INFO", {}));
}

Outcome GetReport(LocalClient& client, const Request& request) {
  return AsResponse(AskAboutSeries(client, request, "UV.REPORT", {PeriodOf(request)}));
}

Outcome GetTrend(LocalClient& client, const Request& request) {
  const absl::StatusOr<Json> steps = ReadTrend(client, request);
  if (!steps.ok()) return steps.status();
  return JsonResponse({{"steps", *steps}});
}

Outcome GetTrendAsCsv(LocalClient& client, const Request& request) {
  const absl::StatusOr<Json> steps = ReadTrend(client, request);
  if (!steps.ok()) return steps.status();
  Response response{.type = "text/csv; charset=utf-8",
                    .body = "label,first-day,last-day,clipped,visitors,low,high,views,status\r\n"};
  response.headers["Content-Disposition"] =
      fmt::format(R"(attachment; filename="{}")", CsvFileName(request.Parameter("series")));
  for (const Json& step : *steps) {
    std::vector<std::string> cells;
    for (const Json& cell : step) {
      cells.push_back(cell.is_string() ? cell.get<std::string>()
                                       : (cell.is_null() ? "" : cell.dump()));
    }
    response.body += fmt::format("{}\r\n", fmt::join(cells, ","));
  }
  return response;
}

Outcome GetOverlap(LocalClient& client, const Request& request) {
  const std::string_view other = request.Parameter("series-b", request.Parameter("series"));
  return AsResponse(
      AskAboutSeries(client, request, "UV.OVERLAP",
                     {request.Parameter("period"), other, request.Parameter("period-b")}));
}

}  // namespace footfall::http
