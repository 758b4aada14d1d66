#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "data/keyspace/keyspace.h"
#include "data/keyspace/watch_list.h"

namespace footfall::keyspace {

// The keys that one client watches. It must not outlive their keyspace.
class Watch {
 public:
  Watch() = default;
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { Clear(); }

  std::size_t size() const { return listings_.size(); }
  std::size_t bytes() const { return bytes_; }  // An estimate of its memory.
  ShardSet shards() const { return shards_; }

  // Needs the key's shard.
  void Add(Keyspace& keyspace, int database, const Key& key, const Context& context);
  // Whether any key has changed or expired since it was added. Needs shards().
  bool Tripped(Keyspace& keyspace, const Context& context);
  // Needs no lock.
  void Clear();

 private:
  struct Listing {
    WatchList* list;
    WatchList::Ticket ticket;
  };

  std::map<std::pair<int, std::string>, Listing> listings_;  // By database and name.
  std::size_t bytes_ = 0;
  ShardSet shards_ = 0;
  std::atomic<bool> tripped_ = false;
};

}  // namespace footfall::keyspace
