#include "tools/logs/proxy_watch.h"

#include <algorithm>
#include <functional>

namespace footfall::importer {
namespace {

constexpr std::size_t kManyAgents = 20;

}  // namespace

void ProxyWatch::Add(std::string_view client, std::string_view agent) {
  constexpr std::size_t kMaxSuspects = 16;
  // Past so many lines, one in a prime number of them tells as much as all.
  constexpr std::int64_t kAllLooked = 10'000;
  const std::int64_t weight = ++lines_ <= kAllLooked ? 1 : 17;
  if (lines_ % weight != 0) return;
  const std::optional<Address> address = ParseAddress(client);
  if (address ? !IsTrusted(*address, proxies_) : !client.starts_with("unix:")) return;
  auto suspect = std::ranges::find(suspects_, client, &Suspect::client);
  if (suspect == suspects_.end() && suspects_.size() < kMaxSuspects) {
    suspect = suspects_.insert(suspect, {std::string(client)});
  } else if (suspect == suspects_.end()) {
    suspect = std::ranges::min_element(suspects_, {}, &Suspect::lines);
    *suspect = {std::string(client)};
  }
  suspect->lines += weight;
  if (suspect->agents.size() < kManyAgents) {
    suspect->agents.insert(std::hash<std::string_view>()(agent));
  }
}

absl::Status ProxyWatch::Check() const {
  constexpr std::size_t kMaxProxies = 3;
  constexpr std::int64_t kMinLines = 1000;
  std::vector<Suspect> busiest = suspects_;
  std::ranges::stable_sort(busiest, std::greater(), &Suspect::lines);
  busiest.resize(std::min(busiest.size(), kMaxProxies));
  Suspect all;
  for (Suspect& suspect : busiest) {
    all.client += (all.client.empty() ? "" : ", ") + suspect.client;
    all.lines += suspect.lines;
    all.agents.merge(suspect.agents);
  }
  // A few requests that went around the proxy change nothing.
  if (all.lines < kMinLines || all.agents.size() < kManyAgents || all.lines * 10 < lines_ * 9) {
    return absl::OkStatus();
  }
  return Error(
      "{} of {} lines come from {} with many user agents, which looks like a proxy; log "
      "X-Forwarded-For, name the client's field with --visitor, or give --visitor ip to count "
      "these addresses",
      std::min(all.lines, lines_), lines_, all.client);
}

}  // namespace footfall::importer
