#include "data/keyspace/watch.h"

namespace footfall::keyspace {
namespace {

constexpr std::size_t kNodeBytes = 96;

// That trips its watchers, as does a day that is rolled into it.
void RemoveIfExpired(Keyspace& keyspace, int database, const Key& key, const Context& context) {
  keyspace.ExpireRelated({&key, 1}, database, context);
  keyspace.partition(key.shard(), database).Find(key, context);
}

}  // namespace

void Watch::Add(Keyspace& keyspace, int database, const Key& key, const Context& context) {
  // A key that has already expired goes now, so that its removal is not taken for a change.
  RemoveIfExpired(keyspace, database, key, context);

  const auto [listing, is_new] = listings_.try_emplace({database, std::string(key.name)});
  if (!is_new) return;
  WatchList& list = keyspace.shards_[key.shard()].watches;
  listing->second = {&list, list.Add(key.name, {database, &tripped_})};
  bytes_ += 2 * (kNodeBytes + key.name.size());  // Here, and in the list.
  shards_ |= OnlyShard(key.shard());
}

bool Watch::Tripped(Keyspace& keyspace, const Context& context) {
  for (const auto& [watched, listing] : listings_) {
    RemoveIfExpired(keyspace, watched.first, keyspace.MakeKey(watched.second), context);
  }
  return tripped_;
}

void Watch::Clear() {
  for (const auto& [watched, listing] : listings_) listing.list->Remove(listing.ticket);
  listings_.clear();
  bytes_ = 0;
  shards_ = 0;
  tripped_ = false;
}

}  // namespace footfall::keyspace
