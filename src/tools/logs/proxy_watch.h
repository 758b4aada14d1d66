#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "tools/logs/address.h"

namespace footfall::importer {

// Notices when the visitors of a log are really its proxies: nearly all lines come from a few
// trusted addresses, with many user agents.
class ProxyWatch {
 public:
  // `proxies` must outlive it.
  explicit ProxyWatch(std::span<const Network> proxies) : proxies_(proxies) {}

  // Takes each line that counts.
  void Add(std::string_view client, std::string_view agent);

  absl::Status Check() const;

 private:
  struct Suspect {
    std::string client;
    std::int64_t lines = 0;
    std::set<std::size_t> agents;  // Hashes, of no more than it takes to be many.
  };

  std::span<const Network> proxies_;
  std::int64_t lines_ = 0;
  std::vector<Suspect> suspects_;
};

}  // namespace footfall::importer
