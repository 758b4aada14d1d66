#include "server/allocator.h"

#ifdef FOOTFALL_MIMALLOC
#include <sys/mman.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include <mimalloc.h>

#include "base/prefetch.h"
#include "server/logging.h"
#include "sketch/hll/kernels.h"
#endif

namespace footfall::server {

#ifdef FOOTFALL_MIMALLOC

namespace {

// A command that stopped half way may have left the keys in any state, so nothing is saved.
[[noreturn, gnu::cold]] void ExitForLackOf(std::size_t bytes) {
  std::array<char, 256> message{};
  std::snprintf(message.data(), message.size(),
                "Out of memory: cannot allocate %zu bytes, so Footfall is stopping. Give it more "
                "memory, or limit it with maxmemory and maxmemory-clients",
                bytes);
  LogEmergency(message.data());
  std::_Exit(EXIT_FAILURE);
}

void* OrExit(void* block, std::size_t bytes) {
  if (block == nullptr) ExitForLackOf(bytes);
  return block;
}

// Half the cost of a new dense sketch is its page faults. mimalloc cuts blocks of that size from
// runs of 64 KiB, and one call maps a run more cheaply. The call changes no byte, so it does no
// harm if it fails, or if the run was mapped already.
[[gnu::noinline]] void* AllocateSizeOfNibbles() {
  constexpr std::size_t kRunBytes = std::size_t{64} << 10;
  thread_local const void* latest_run = nullptr;
  void* block = OrExit(mi_malloc(sizeof(hll::Nibbles)), sizeof(hll::Nibbles));
  if (AddressOf(block) % kRunBytes == 0 && std::exchange(latest_run, block) != block)
    madvise(block, kRunBytes, MADV_POPULATE_WRITE);
  return block;
}

}  // namespace

void LogRefusedAllocations() {
  const auto on_error = [](int code, void* /*context*/) {
    static std::atomic<bool> logged = false;
    if (code == ENOMEM && !logged.exchange(true)) {
      LogEmergency("The system has refused to give Footfall more memory");
    }
  };
  mi_register_error(on_error, nullptr);
}

// mimalloc puts off releasing a free page until its segment is next used, which on an idle server
// is never. That delay saves page faults at other times, so it is lifted only while threads
// collect.
void ReturnFreeMemory() {
  static const long usual_delay_ms = mi_option_get(mi_option_decommit_delay);
  static std::mutex mutex;
  static int collecting = 0;
  const auto count = [](int change) {
    const std::lock_guard lock(mutex);
    collecting += change;
    mi_option_set(mi_option_decommit_delay, collecting > 0 ? 0 : usual_delay_ms);
  };
  count(+1);
  mi_collect(/*force=*/true);
  count(-1);
}

#else

void LogRefusedAllocations() {}
void ReturnFreeMemory() {}

#endif

}  // namespace footfall::server

#ifdef FOOTFALL_MIMALLOC

// mimalloc's own `new` aborts without a word, and never calls a std::new_handler. Its `delete`
// stays.
void* operator new(std::size_t bytes) {
  if (bytes == sizeof(footfall::hll::Nibbles)) return footfall::server::AllocateSizeOfNibbles();
  return footfall::server::OrExit(mi_malloc(bytes), bytes);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return footfall::server::OrExit(mi_malloc_aligned(bytes, static_cast<std::size_t>(alignment)),
                                  bytes);
}
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new[](std::size_t bytes, std::align_val_t alignment) {
  return operator new(bytes, alignment);
}

#endif
