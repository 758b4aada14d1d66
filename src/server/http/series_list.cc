#include <algorithm>
#include <set>
#include <string>

#include "base/numbers.h"
#include "base/text.h"
#include "server/http/routes.h"

namespace footfall::http {
namespace {

constexpr std::size_t kSeriesPerPage = 50;
constexpr std::int64_t kLastPage = 2000;

// Keeps the first few names in order, and counts the rest.
struct FirstNames {
  void Add(const std::string& name) {
    ++total;
    if (names.size() == wanted && name > *names.rbegin()) return;
    names.insert(name);
    if (names.size() > wanted) names.erase(std::prev(names.end()));
  }

  std::size_t wanted;
  std::set<std::string> names;
  std::size_t total = 0;
};

Json DescribeSeries(LocalClient& client, const std::string& name) {
  const absl::StatusOr<Json> today = client.Call({"UV.COUNT", name, "today"});
  Json row = {{"name", name}, {"id", PercentEncoded(name)}, {"today", nullptr}};
  if (today.ok()) {
    row["today"] = *today;
  } else {
    row["error"] = Message(today.status());
  }
  return row;
}

}  // namespace

Outcome ListSeries(LocalClient& client, const Request& request) {
  const std::int64_t page = ParseInteger(request.Parameter("page", "1")).value_or(0);
  if (page < 1 || page > kLastPage) return Error("ERR page must be from 1 to {}", kLastPage);
  const std::string search = ToLower(request.Parameter("search"));

  FirstNames found{.wanted = static_cast<std::size_t>(page) * kSeriesPerPage};
  const auto consider = [&](const std::string& name) {
    if (search.empty() || ToLower(name).find(search) != std::string::npos) found.Add(name);
  };
  FOOTFALL_RETURN_IF_ERROR(client.Scan({"UV.SERIES", "0", "COUNT", "1000"}, consider));

  Json rows = Json::array();
  for (std::size_t index = 0; const std::string& name : found.names) {
    if (index++ >= found.wanted - kSeriesPerPage) rows.push_back(DescribeSeries(client, name));
  }
  const std::size_t pages = (found.total + kSeriesPerPage - 1) / kSeriesPerPage;
  return JsonResponse({{"total", found.total},
                       {"page", page},
                       {"pages", std::min<std::size_t>(pages, kLastPage)},
                       {"series", rows}});
}

}  // namespace footfall::http
