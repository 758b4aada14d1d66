#pragma once

#include <bit>
#include <chrono>
#include <mutex>

#include "keyspace/key.h"
#include "keyspace/keyspace.h"

namespace footfall::keyspace {

// Holds a set of shards. They are taken in ascending order, which rules out deadlock.
class ShardLock {
 public:
  ShardLock(Keyspace& keyspace, ShardSet shards)
      : ShardLock(keyspace, shards, [] { return false; }) {}

  // Asks `give_up` every few milliseconds for as long as it has to wait.
  template <typename GiveUp>
  ShardLock(Keyspace& keyspace, ShardSet shards, GiveUp give_up) : keyspace_(keyspace) {
    for (ShardSet rest = shards; rest != 0; rest &= rest - 1) {
      if (!LowestMutex(rest).try_lock() && !Wait(LowestMutex(rest), give_up)) {
        gave_up_ = true;
        return;
      }
      held_ |= rest & -rest;
    }
  }

  ShardLock(const ShardLock&) = delete;
  ShardLock& operator=(const ShardLock&) = delete;
  ~ShardLock() {
    for (; held_ != 0; held_ &= held_ - 1) LowestMutex(held_).unlock();
  }

  bool gave_up() const { return gave_up_; }
  // Whether another thread was in the way, so that a time read earlier may be old.
  bool waited() const { return waited_; }

 private:
  std::timed_mutex& LowestMutex(ShardSet set) {
    return keyspace_.shards_[std::countr_zero(set)].mutex;
  }

  // By the system clock, as ThreadSanitizer does not follow a wait by the steady one.
  template <typename GiveUp>
  bool Wait(std::timed_mutex& mutex, GiveUp& give_up) {
    waited_ = true;
    while (
        !mutex.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(10))) {
      if (give_up()) return false;
    }
    return true;
  }

  Keyspace& keyspace_;
  ShardSet held_ = 0;
  bool waited_ = false;
  bool gave_up_ = false;
};

}  // namespace footfall::keyspace
