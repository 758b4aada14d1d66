#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

namespace footfall::keyspace {

// The watched keys of one shard. It has its own mutex, a leaf, so that a client can leave while a
// script holds the shard.
class WatchList {
 public:
  struct Watcher {
    int database;
    std::atomic<bool>* tripped;
  };
  using Watchers = std::multimap<std::string, Watcher, std::less<>>;
  using Ticket = Watchers::iterator;

  // Exact for whoever holds the shard's lock, since Add needs that too.
  bool empty() const { return empty_.load(std::memory_order_relaxed); }

  Ticket Add(std::string_view name, Watcher watcher);
  void Remove(Ticket ticket);

  void Trip(int database, std::string_view name);
  void TripIf(int database, absl::FunctionRef<bool(std::string_view name)> changes);

 private:
  std::atomic<bool> empty_ = true;
  std::mutex mutex_;
  Watchers watchers_;
};

}  // namespace footfall::keyspace
