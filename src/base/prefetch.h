#pragma once

#include <cstddef>
#include <cstdint>

namespace footfall {

inline constexpr std::size_t kCacheLineBytes = 64;

// An integer, because it may be kept after what it points to has gone.
inline std::uintptr_t AddressOf(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// Starts loading a cache line, and never faults. Inlined by force, since GCC takes a function that
// only prefetches for one without effects, and drops the calls.
[[gnu::always_inline]] inline void Prefetch(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
  asm volatile("");
}

}  // namespace footfall
