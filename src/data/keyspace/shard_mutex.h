// A mutex for locks that are mostly held for tens of nanoseconds. Against std::timed_mutex it saves
// one of the two atomic operations, and spins before it sleeps.
#pragma once

#include <atomic>
#include <cstdint>

#include <absl/functional/function_ref.h>

namespace footfall::keyspace {

class ShardMutex {
 public:
  // Fails for a free mutex too, if another thread has waited long for it.
  bool TryLock() { return starving_.load(std::memory_order_relaxed) == 0 && Take(); }

  // Asks `give_up` about every millisecond. False if it did.
  bool Lock(absl::FunctionRef<bool()> give_up);

  // With no fence between the two, a thread that is just falling asleep can be missed. It then
  // wakes by itself a millisecond later.
  void Unlock() {
    held_.store(0, std::memory_order_release);
    if (sleepers_.load(std::memory_order_relaxed) != 0) [[unlikely]] {
      WakeAll();
    }
  }

 private:
  bool Take() { return held_.exchange(1, std::memory_order_acquire) == 0; }
  bool Spin(bool is_starving);
  void Sleep();
  void WakeAll();

  std::atomic<std::uint32_t> held_ = 0;  // A futex.
  std::atomic<std::uint32_t> sleepers_ = 0;
  std::atomic<std::uint32_t> starving_ = 0;
};

}  // namespace footfall::keyspace
