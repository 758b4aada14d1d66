#include "server/scripting/cache.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "base/sha1.h"
#include "base/text.h"

namespace footfall::scripting {

Cache::Cache(KeyArgumentsOf key_arguments_of) : key_arguments_of_(std::move(key_arguments_of)) {}

void Cache::Flush() {
  const std::lock_guard lock(mutex_);
  for (const auto& [sha, entry] : by_sha_) entry->removed = true;
  removals_ += by_sha_.size();
  by_sha_.clear();
  evictable_.clear();
  source_bytes_ = 0;
}

Cache::Statistics Cache::statistics() const {
  const std::lock_guard lock(mutex_);
  return {.scripts = by_sha_.size(), .evicted = evicted_};
}

std::vector<std::shared_ptr<const Script>> Cache::Pinned() const {
  const std::lock_guard lock(mutex_);
  const std::unordered_set<const Entry*> evictable(evictable_.begin(), evictable_.end());
  std::vector<std::shared_ptr<const Script>> pinned;
  for (const auto& [sha, entry] : by_sha_) {
    if (!evictable.contains(entry.get())) pinned.emplace_back(entry, &entry->script);
  }
  return pinned;
}

std::size_t Cache::pinned_count() const {
  const std::lock_guard lock(mutex_);
  return by_sha_.size() - evictable_.size();
}

std::shared_ptr<Cache::Entry> Cache::Find(std::string_view sha) const {
  if (sha.size() != kSha1HexSize) return nullptr;
  const std::string lower_case = ToLower(sha);
  const std::lock_guard lock(mutex_);
  const auto found = by_sha_.find(lower_case);
  return found == by_sha_.end() ? nullptr : found->second;
}

std::shared_ptr<Cache::Entry> Cache::Add(std::shared_ptr<Entry> entry, bool evictable) {
  const std::lock_guard lock(mutex_);
  const auto [held, is_new] = by_sha_.try_emplace(entry->script.sha, entry);
  if (!is_new) {
    if (!evictable) std::erase(evictable_, held->second.get());
    return held->second;
  }

  source_bytes_ += entry->script.source.size();
  entry->removed = false;  // It may have been flushed since the caller found it.
  entry->last_used = ++clock_;
  ++clock_;  // Any later use is more recent than this addition.
  if (evictable) {
    if (evictable_.size() == kMaxEvalScripts) EvictLeastRecentlyUsed();
    evictable_.push_back(entry.get());
  }
  return entry;
}

void Cache::EvictLeastRecentlyUsed() {
  const auto oldest = std::ranges::min_element(
      evictable_, {}, [](const Entry* entry) { return entry->last_used.load(); });
  Entry& entry = **oldest;
  evictable_.erase(oldest);
  entry.removed = true;
  ++removals_;
  ++evicted_;
  source_bytes_ -= entry.script.source.size();
  by_sha_.erase(by_sha_.find(entry.script.sha));
}

}  // namespace footfall::scripting
