#include "server/http/series_pages.h"

#include <re2/re2.h>

#include <iterator>
#include <set>
#include <string_view>
#include <utility>

#include "base/numbers.h"

namespace footfall::http {
namespace {

constexpr std::int64_t kSeriesPerPage = 50;

// Finds the text in any letter case, of any alphabet. Text that is not UTF-8 is taken as bytes.
RE2::Options OptionsOfSearch(std::string_view text) {
  RE2::Options options(AsUtf8(text) == text ? RE2::DefaultOptions : RE2::Latin1);
  options.set_literal(true);
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  return options;
}

// Keeps the first few series in order, and counts the rest.
struct Leaders {
  void Add(std::int64_t weight, const std::string& name) {
    ++total;
    if (std::ssize(kept) == wanted) {
      const auto& [last_rank, last_name] = *kept.rbegin();
      if (-weight > last_rank || (-weight == last_rank && name > last_name)) return;
    }
    kept.emplace(-weight, name);
    if (std::ssize(kept) > wanted) kept.erase(std::prev(kept.end()));
  }

  std::int64_t wanted;
  std::set<std::pair<std::int64_t, std::string>> kept;  // Weights are negated, to come first.
  std::int64_t total = 0;
};

}  // namespace

absl::StatusOr<std::int64_t> CountUpToPage(const Request& request) {
  constexpr std::int64_t kLastPage = 1'000'000'000;
  const std::int64_t page = ParseInteger(request.Parameter("page", "1")).value_or(0);
  if (page < 1 || page > kLastPage) return Error("ERR page must be from 1 to {}", kLastPage);
  return page * kSeriesPerPage;
}

absl::StatusOr<Response> PageOfSeries(
    LocalClient& client, const Request& request,
    absl::FunctionRef<absl::StatusOr<std::int64_t>(const std::string& name)> weigh,
    absl::FunctionRef<absl::Status(const std::string& name, Json& row)> describe) {
  const absl::StatusOr<std::int64_t> wanted = CountUpToPage(request);
  if (!wanted.ok()) return wanted.status();
  const std::string search{request.Parameter("search")};
  const RE2 pattern(search, OptionsOfSearch(search));

  Leaders leaders{.wanted = *wanted};
  absl::Status weighing;
  const auto consider = [&](const std::string& name) {
    if (!weighing.ok() || (!search.empty() && !RE2::PartialMatch(name, pattern))) return;
    const absl::StatusOr<std::int64_t> weight = weigh(name);
    weighing = weight.status();
    if (weight.ok()) leaders.Add(*weight, name);
  };
  FOOTFALL_RETURN_IF_ERROR(client.Scan({"UV.SERIES", "0", "COUNT", "1000", "CLUSTER"}, consider));
  FOOTFALL_RETURN_IF_ERROR(weighing);

  Json rows = Json::array();
  for (std::int64_t index = 0; const auto& [rank, name] : leaders.kept) {
    if (index++ < *wanted - kSeriesPerPage) continue;
    rows.push_back({{"name", name}, {"id", PercentEncoded(name)}});
    FOOTFALL_RETURN_IF_ERROR(describe(name, rows.back()));
  }
  return JsonResponse({{"total", leaders.total},
                       {"page", *wanted / kSeriesPerPage},
                       {"pages", (leaders.total + kSeriesPerPage - 1) / kSeriesPerPage},
                       {"series", rows}});
}

}  // namespace footfall::http
