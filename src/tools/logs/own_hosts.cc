#include "tools/logs/own_hosts.h"

#include <algorithm>

namespace footfall::importer {

void OwnHosts::Watch(std::string_view client, std::string_view path, bool is_asset,
                     std::string_view referer) {
  constexpr std::size_t kMaxHosts = 64;
  const auto hash_of = [&](std::string_view page) {
    const std::hash<std::string_view> hash;
    return hash(client) * 31 + hash(page);
  };
  if (!path.ends_with(".css") && !path.ends_with(".js")) {
    if (is_asset) return;
    const std::size_t view = hash_of(path);
    recent_views_[view % recent_views_.size()] = view;
    return;
  }
  const Url page = Url::Split(referer);
  if (page.host.empty() || hosts_.size() >= kMaxHosts || Has(PlainHost(page.host, space_))) return;
  const std::size_t view = hash_of(page.path);
  if (recent_views_[view % recent_views_.size()] == view) hosts_.push_back(space_);
}

bool OwnHosts::Has(std::string_view host) const {
  return std::ranges::find(hosts_, host) != hosts_.end();
}

}  // namespace footfall::importer
