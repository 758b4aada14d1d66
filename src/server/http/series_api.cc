#include <algorithm>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "data/calendar/period.h"
#include "data/series/query.h"
#include "server/http/question.h"
#include "server/http/routes.h"
#include "sketch/hll/bounds.h"

namespace footfall::http {
namespace {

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
  absl::StatusOr<Json> steps =
      AskAboutSeries(client, request, "UV.TREND",
                     WithFilters({PeriodOf(request), request.Parameter("step", "day")}, request));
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

Outcome GetPolicy(LocalClient& client, const Request& request) {
  return AsResponse(AskAboutSeries(client, request, "UV.INFO", {}));
}

Outcome GetReport(LocalClient& client, const Request& request) {
  return AsResponse(
      AskAboutSeries(client, request, "UV.REPORT", WithFilters({PeriodOf(request)}, request)));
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
  response.headers["Content-Disposition"] = CsvDisposition(request);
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
  Words words = WithFilters({request.Parameter("period")}, request);
  words.insert(words.end(), {other, request.Parameter("period-b")});
  return AsResponse(AskAboutSeries(client, request, "UV.OVERLAP", WithFilters(words, request)));
}

}  // namespace footfall::http
