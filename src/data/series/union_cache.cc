#include "data/series/union_cache.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include <absl/hash/hash.h>

namespace footfall::series {

std::uint32_t UnionCache::NewVersion() {
  const std::lock_guard lock(mutex_);
  if (++last_version_ == 0) ++last_version_;
  return last_version_;
}

std::shared_ptr<const hll::Sketch> UnionCache::Find(Kind kind, std::uint32_t version,
                                                    const RunMap& keys, std::int64_t now_ms) {
  const std::lock_guard lock(mutex_);
  auto& [positions, items, last_uses] = rooms_[static_cast<int>(kind)];
  const auto found = positions.find(HashOf(version, keys));
  if (found == positions.end()) return nullptr;
  const Item& item = items[found->second];
  if (item.version != version || item.keys != keys ||
      std::abs(now_ms - item.made_ms) >= kLifetimeMs)
    return nullptr;
  last_uses[found->second] = ++uses_;
  return item.sketch;
}

void UnionCache::Add(Kind kind, std::uint32_t version, const RunMap& keys, std::int64_t now_ms,
                     std::shared_ptr<const hll::Sketch> sketch) {
  const std::lock_guard lock(mutex_);
  auto& [positions, items, last_uses] = rooms_[static_cast<int>(kind)];
  const auto [found, is_new] = positions.try_emplace(HashOf(version, keys), items.size());
  if (is_new && items.size() < kCapacity) {
    items.emplace_back();
    last_uses.push_back(0);
  } else if (is_new) {
    found->second = std::ranges::min_element(last_uses) - last_uses.begin();
    positions.erase(HashOf(items[found->second].version, items[found->second].keys));
  }
  items[found->second] = {version, now_ms, keys, std::move(sketch)};
  last_uses[found->second] = ++uses_;
}

std::uint64_t UnionCache::HashOf(std::uint32_t version, const RunMap& keys) {
  std::uint64_t hash = absl::HashOf(version);
  for (const RunMap::Run& run : keys.runs())
    hash = absl::HashOf(hash, run.first, run.last, run.value);
  return hash;
}

}  // namespace footfall::series
