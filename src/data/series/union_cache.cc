#include "data/series/union_cache.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace footfall::series {

std::uint32_t UnionCache::NewVersion() {
  const std::lock_guard lock(mutex_);
  if (++last_version_ == 0) ++last_version_;
  return last_version_;
}

std::shared_ptr<const hll::Sketch> UnionCache::Find(std::uint32_t version, const RunMap& keys,
                                                    std::int64_t now_ms) {
  const std::lock_guard lock(mutex_);
  for (Item& item : items_) {
    if (item.version != version || item.keys != keys) continue;
    if (std::abs(now_ms - item.made_ms) < kLifetimeMs) {
      item.last_use = ++uses_;
      return item.sketch;
    }
    item.last_use = 0;
  }
  return nullptr;
}

void UnionCache::Add(std::uint32_t version, const RunMap& keys, std::int64_t now_ms,
                     std::shared_ptr<const hll::Sketch> sketch) {
  const std::lock_guard lock(mutex_);
  const auto least_used = std::ranges::min_element(items_, {}, &Item::last_use);
  const bool replaces =
      items_.size() == kCapacity || (least_used != items_.end() && least_used->last_use == 0);
  (replaces ? *least_used : items_.emplace_back()) = {version, now_ms, ++uses_, keys,
                                                      std::move(sketch)};
}

}  // namespace footfall::series
