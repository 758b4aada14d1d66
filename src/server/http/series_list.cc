#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "server/http/question.h"
#include "server/http/routes.h"
#include "server/http/series_pages.h"

namespace footfall::http {
namespace {

using VisitorsByName = std::unordered_map<std::string, std::int64_t>;

// A group that cannot answer must not pass for one whose series had no visitors.
bool IsOfAGroup(const absl::Status& failure) {
  return Message(failure).starts_with("CLUSTERDOWN") || Message(failure).starts_with("TRYAGAIN");
}

// Asks for the parts of one row. A series that cannot be read must not take the list with it, so
// such a part is null. A group that cannot answer does, or each part would wait for it in turn.
class RowReader {
 public:
  RowReader(LocalClient& client, Json& row) : client_(client), row_(row) {}

  // The row gets the error, if there is one.
  Json AskForMain(const Words& command) {
    const absl::StatusOr<Json> reply = Ask(command);
    if (!reply.ok()) row_["error"] = Message(reply.status());
    return reply.value_or(Json());
  }
  Json AskForExtra(const Words& command) { return Ask(command).value_or(Json()); }

  const absl::Status& failure_of_group() const { return failure_of_group_; }

 private:
  absl::StatusOr<Json> Ask(const Words& command) {
    FOOTFALL_RETURN_IF_ERROR(failure_of_group_);
    absl::StatusOr<Json> reply = client_.Call(command);
    if (IsOfAGroup(reply.status())) failure_of_group_ = reply.status();
    return reply;
  }

  LocalClient& client_;
  Json& row_;
  absl::Status failure_of_group_;
};

// It matches every name that has the text in any letter case, and some others. Unicode has a third
// case of k and of s.
std::string GlobAround(std::string_view text) {
  std::string glob = "*";
  for (const char c : ToLower(text)) {
    if (absl::ascii_isalnum(c) && c != 'k' && c != 's') {
      glob += {'[', c, absl::ascii_toupper(c), ']'};
    } else if (glob.back() != '*') {
      glob += '*';
    }
  }
  return glob.back() == '*' ? glob : glob + '*';
}

// UV.TOP reads only the series that have a chance. But it fails on one damaged key, and its glob
// cannot say just what a search does. The series are then counted one by one. In a cluster that
// would be a round trip for each, so a search gets the counts of all that it may find.
absl::StatusOr<std::optional<VisitorsByName>> AskForTop(LocalClient& client,
                                                        const Request& request) {
  const absl::StatusOr<std::int64_t> wanted = CountUpToPage(request);
  const std::string_view search = request.Parameter("search");
  if (!wanted.ok() || (!search.empty() && !client.settings().cluster_enabled)) return std::nullopt;
  const absl::StatusOr<Json> lines =
      client.Call({"UV.TOP", GlobAround(search), PeriodOf(request), "LIMIT",
                   std::to_string(search.empty() ? *wanted : 0)});
  if (IsOfAGroup(lines.status())) return lines.status();
  if (!lines.ok()) return std::nullopt;
  VisitorsByName top;
  for (const Json& line : *lines) top[line[0].get<std::string>()] = line[1].get<std::int64_t>();
  return top;
}

// Of the days that are left. Only a fault in the request or in a group is an error.
absl::StatusOr<std::int64_t> CountVisitors(LocalClient& client, const std::string& name,
                                           std::string_view period) {
  absl::StatusOr<Json> count = client.Call({"UV.COUNT", name, period});
  if (Message(count.status()).starts_with("ERR") || IsOfAGroup(count.status()))
    return count.status();
  if (Message(count.status()).starts_with("EXPIRED")) {
    const absl::StatusOr<Json> report = client.Call({"UV.REPORT", name, period});
    if (IsOfAGroup(report.status())) return report.status();
    if (report.ok()) count = (*report)["visitors"];
  }
  return count.ok() && count->is_number() ? count->get<std::int64_t>() : 0;
}

absl::Status DescribeRanked(LocalClient& client, const Request& request, const std::string& name,
                            Json& row) {
  RowReader reader(client, row);
  Json report = reader.AskForMain({"UV.REPORT", name, PeriodOf(request)});
  for (const char* field : {"visitors", "low", "high", "views"}) row[field] = report[field];
  row["expired-days"] = report["expired-days"].size();
  Json policy = reader.AskForExtra({"UV.INFO", name});
  row["last-day"] = policy["last-day"];
  // A total is worth showing even if its trend would be too long.
  row["trend"] =
      reader.AskForExtra({"UV.TREND", name, request.Parameter("trend", PeriodOf(request)),
                          request.Parameter("step", "day")});
  return reader.failure_of_group();
}

}  // namespace

Outcome ListSeries(LocalClient& client, const Request& request) {
  return PageOfSeries(
      client, request, [](const std::string&) -> absl::StatusOr<std::int64_t> { return 0; },
      [&](const std::string& name, Json& row) {
        row["today"] = nullptr;  // It comes before any error.
        RowReader reader(client, row);
        row["today"] = reader.AskForMain({"UV.COUNT", name, "today"});
        return reader.failure_of_group();
      });
}

Outcome RankSeries(LocalClient& client, const Request& request) {
  const absl::StatusOr<std::optional<VisitorsByName>> asked = AskForTop(client, request);
  if (!asked.ok()) return asked.status();
  const std::optional<VisitorsByName>& top = *asked;
  return PageOfSeries(
      client, request,
      [&](const std::string& name) -> absl::StatusOr<std::int64_t> {
        if (!top) return CountVisitors(client, name, PeriodOf(request));
        const auto found = top->find(name);
        return found == top->end() ? 0 : found->second;
      },
      [&](const std::string& name, Json& row) {
        return DescribeRanked(client, request, name, row);
      });
}

}  // namespace footfall::http
