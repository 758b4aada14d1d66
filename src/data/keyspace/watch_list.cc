#include "data/keyspace/watch_list.h"

namespace footfall::keyspace {

WatchList::Ticket WatchList::Add(std::string_view name, Watcher watcher) {
  const std::lock_guard lock(mutex_);
  empty_ = false;
  return watchers_.emplace(name, watcher);
}

void WatchList::Remove(Ticket ticket) {
  const std::lock_guard lock(mutex_);
  watchers_.erase(ticket);
  empty_ = watchers_.empty();
}

void WatchList::Trip(int database, std::string_view name) {
  const std::lock_guard lock(mutex_);
  for (auto [each, end] = watchers_.equal_range(name); each != end; ++each) {
    if (each->second.database == database) *each->second.tripped = true;
  }
}

void WatchList::TripIf(int database, absl::FunctionRef<bool(std::string_view)> changes) {
  const std::lock_guard lock(mutex_);
  for (const auto& [name, watcher] : watchers_) {
    if (watcher.database == database && changes(name)) *watcher.tripped = true;
  }
}

}  // namespace footfall::keyspace
