#pragma once

#include <cstddef>
#include <cstdint>

#include "base/prefetch.h"
#include "sketch/hll/register.h"

namespace footfall::hll {

// Where a sketch's registers were in memory. It is only ever prefetched, which is harmless at any
// address, so it needs no lock and may outlive them.
struct Addresses {
  void PrefetchHeader() const { Prefetch(header); }

  void PrefetchRegister(std::uint16_t index) const {
    if (body_bytes == 0) return;
    if (!is_sorted_list) return Prefetch(body + index % (kRegisterCount / 2));
    // Indexes are spread evenly, so the register is near its share of the way.
    const std::uintptr_t guess = body + std::size_t{index} * body_bytes / kRegisterCount;
    Prefetch(guess - kCacheLineBytes / 2);
    Prefetch(guess + kCacheLineBytes / 2);
  }

  std::uintptr_t header = 0;
  std::uintptr_t body = 0;
  std::uint16_t body_bytes = 0;
  bool is_sorted_list = false;
};

}  // namespace footfall::hll
