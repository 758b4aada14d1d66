#pragma once

#include <bit>

#include "data/keyspace/key.h"
#include "data/keyspace/keyspace.h"

namespace footfall::keyspace {

// Holds a set of shards. They are taken in ascending order, which rules out deadlock.
class ShardLock {
 public:
  ShardLock(Keyspace& keyspace, ShardSet shards)
      : ShardLock(keyspace, shards, [] { return false; }) {}

  // Asks `give_up` about every millisecond for as long as it has to wait.
  template <typename GiveUp>
  ShardLock(Keyspace& keyspace, ShardSet shards, GiveUp give_up)
      : keyspace_(keyspace), held_(shards) {
    for (ShardSet rest = shards; rest != 0; rest &= rest - 1) {
      if (LowestMutex(rest).TryLock()) [[likely]]
        continue;
      waited_ = true;
      if (LowestMutex(rest).Lock(give_up)) continue;
      gave_up_ = true;
      held_ &= ~rest;
      return;
    }
  }

  ShardLock(const ShardLock&) = delete;
  ShardLock& operator=(const ShardLock&) = delete;
  ~ShardLock() {
    for (; held_ != 0; held_ &= held_ - 1) LowestMutex(held_).Unlock();
  }

  bool gave_up() const { return gave_up_; }
  // Whether another thread was in the way, so that a time read earlier may be old.
  bool waited() const { return waited_; }

 private:
  ShardMutex& LowestMutex(ShardSet set) { return keyspace_.shards_[std::countr_zero(set)].mutex; }

  Keyspace& keyspace_;
  ShardSet held_;
  bool waited_ = false;
  bool gave_up_ = false;
};

}  // namespace footfall::keyspace
