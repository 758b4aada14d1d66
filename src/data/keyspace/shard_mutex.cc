#include "data/keyspace/shard_mutex.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <ctime>
#include <thread>

namespace footfall::keyspace {
namespace {

// A few microseconds, which is about what going to sleep and being woken would cost.
constexpr int kSpins = 200;
constexpr timespec kLongestSleep = {.tv_nsec = 1'000'000};
// A thread that has lost the mutex to others after this many sleeps goes before them.
constexpr int kSleepsToStarve = 2;

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace

bool ShardMutex::Lock(absl::FunctionRef<bool()> give_up) {
  bool is_starving = false;
  bool taken = Spin(is_starving);
  for (int sleeps = 1; !taken && !give_up(); ++sleeps) {
    if (!is_starving && sleeps >= kSleepsToStarve) {
      is_starving = true;
      ++starving_;
    }
    Sleep();
    taken = Spin(is_starving);
  }
  if (is_starving) --starving_;
  return taken;
}

bool ShardMutex::Spin(bool is_starving) {
  for (int spins = 0; spins < kSpins; ++spins) {
    if (held_.load(std::memory_order_relaxed) == 0 && (is_starving ? Take() : TryLock()))
      return true;
    Pause();
  }
  return false;
}

void ShardMutex::Sleep() {
  // It is free, but kept for a thread that may need this CPU to take it.
  if (held_.load(std::memory_order_relaxed) == 0) return std::this_thread::yield();
  sleepers_ = 1;
  syscall(SYS_futex, &held_, FUTEX_WAIT_PRIVATE, 1, &kLongestSleep);
}

// All, so that the next unlocks need no system call while they are waking.
void ShardMutex::WakeAll() {
  sleepers_ = 0;
  syscall(SYS_futex, &held_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace footfall::keyspace
