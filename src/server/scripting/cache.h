#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/keyed_hash.h"
#include "server/scripting/script.h"

namespace footfall::scripting {

// The scripts that EVALSHA can name, shared by all threads. Thread-safe; its mutex is a leaf.
//
// Each Engine keeps its own index of the entries that it has used, so running a known script takes
// no lock, and writes to shared memory only on its first use after some script was added.
class Cache {
 public:
  // Of the scripts that came by EVAL alone. Those from SCRIPT LOAD stay until Flush.
  static constexpr std::size_t kMaxEvalScripts = 500;

  struct Statistics {
    std::size_t scripts = 0;
    std::size_t evicted = 0;
  };

  explicit Cache(KeyArgumentsOf key_arguments_of);

  // `sha` may be in any case.
  bool Contains(std::string_view sha) const { return Find(sha) != nullptr; }
  void Flush();
  Statistics statistics() const;
  std::size_t source_bytes() const { return source_bytes_; }

  // The scripts from SCRIPT LOAD.
  std::vector<std::shared_ptr<const Script>> Pinned() const;
  std::size_t pinned_count() const;

 private:
  friend class Engine;

  struct Entry {
    Script script;  // Constant once added.
    std::atomic<bool> removed = false;
    std::atomic<std::uint64_t> last_used = 0;
  };

  std::shared_ptr<Entry> Find(std::string_view sha) const;
  // Returns the entry that the cache holds afterwards: an earlier one, if it has the same digest.
  std::shared_ptr<Entry> Add(std::shared_ptr<Entry> entry, bool evictable);

  void Touch(Entry& entry) const {
    const std::uint64_t now = clock_.load(std::memory_order_relaxed);
    if (entry.last_used.load(std::memory_order_relaxed) != now) entry.last_used = now;
  }

  void EvictLeastRecentlyUsed();

  const KeyArgumentsOf key_arguments_of_;
  // Advances only when a script is added, so uses between two additions count as simultaneous.
  std::atomic<std::uint64_t> clock_ = 0;
  std::atomic<std::uint64_t> removals_ = 0;

  mutable std::mutex mutex_;
  std::unordered_map<std::string_view, std::shared_ptr<Entry>, KeyedHash> by_sha_;
  std::vector<Entry*> evictable_;
  std::atomic<std::size_t> source_bytes_ = 0;
  std::size_t evicted_ = 0;
};

}  // namespace footfall::scripting
