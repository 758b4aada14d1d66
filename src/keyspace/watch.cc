#include "keyspace/watch.h"

namespace footfall::keyspace {
namespace {

constexpr std::size_t kNodeBytes = 96;

}  // namespace

void Watch::Add(Keyspace& keyspace, int database, const Key& key, const Context& context) {
  // A key that has already expired goes now, so that its removal is not taken for a change.
  keyspace.partition(key.shard(), database).Find(key, context);

  const auto [place, is_new] = places_.try_emplace({database, std::string(key.name)});
  if (!is_new) return;
  WatchList& list = keyspace.shards_[key.shard()].watches;
  place->second = {&list, list.Add(key.name, {database, &tripped_})};
  bytes_ += 2 * (kNodeBytes + key.name.size());  // Here, and in the list.
  shards_ |= OnlyShard(key.shard());
}

bool Watch::Tripped(Keyspace& keyspace, const Context& context) {
  // Looking a key up removes it if it has expired, which trips its watchers.
  for (const auto& [watched, place] : places_) {
    const Key key = keyspace.MakeKey(watched.second);
    keyspace.partition(key.shard(), watched.first).Find(key, context);
  }
  return tripped_;
}

void Watch::Clear() {
  for (const auto& [watched, place] : places_) place.list->Remove(place.ticket);
  places_.clear();
  bytes_ = 0;
  shards_ = 0;
  tripped_ = false;
}

}  // namespace footfall::keyspace
