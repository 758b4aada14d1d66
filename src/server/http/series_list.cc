#include <algorithm>
#include <set>
#include <string>

#include <absl/container/flat_hash_set.h>

#include "base/keyed_hash.h"
#include "base/numbers.h"
#include "base/text.h"
#include "server/http/routes.h"

namespace footfall::http {
namespace {

constexpr std::size_t kSeriesPerPage = 50;
constexpr std::int64_t kLastPage = 2000;

// Keeps the first few distinct names in order, and only hashes of the rest.
struct FirstNames {
  void Add(const std::string& name) {
    if (!seen.insert(hash(name)).second) return;
    if (names.size() == wanted && name > *names.rbegin()) return;
    names.insert(name);
    if (names.size() > wanted) names.erase(std::prev(names.end()));
  }

  std::size_t wanted;
  std::set<std::string> names;
  KeyedHash hash;
  absl::flat_hash_set<std::uint64_t> seen;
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
  FOOTFALL_RETURN_IF_ERROR(client.Scan({"UV.SERIES", "0"}, consider));

  Json rows = Json::array();
  for (std::size_t index = 0; const std::string& name : found.names) {
    if (index++ >= found.wanted - kSeriesPerPage) rows.push_back(DescribeSeries(client, name));
  }
  const std::size_t pages = (found.seen.size() + kSeriesPerPage - 1) / kSeriesPerPage;
  return JsonResponse({{"total", found.seen.size()},
                       {"page", page},
                       {"pages", std::min<std::size_t>(pages, kLastPage)},
                       {"series", rows}});
}

}  // namespace footfall::http
