#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tools/logs/url.h"

namespace footfall::importer {

// The hosts of the site itself, which a combined log does not name. A browser that has loaded a
// page asks for its styles and scripts with that page as the referrer, and so gives the host away.
class OwnHosts {
 public:
  explicit OwnHosts(std::vector<std::string> known) : hosts_(std::move(known)) {}

  // Takes each request in turn.
  void Watch(std::string_view client, std::string_view path, bool is_asset,
             std::string_view referer);

  // `host` is as PlainHost gives it.
  bool Has(std::string_view host) const;

 private:
  std::vector<std::string> hosts_;
  std::array<std::size_t, 1024> recent_views_{};  // Hashes of a client and a page.
  std::string space_;
};

}  // namespace footfall::importer
