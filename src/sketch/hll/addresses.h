#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/prefetch.h"
#include "sketch/hll/register.h"

namespace footfall::hll {

// Where a sketch's registers were in memory. It is only ever prefetched, which is harmless at any
// address, so it needs no lock and may outlive them.
struct Addresses {
  // Items in the order of their indexes, which come after that many words of bits in that order.
  static Addresses OfSorted(const void* form, const void* items, std::size_t item_bytes,
                            std::size_t words = 0) {
    return {AddressOf(form), AddressOf(items), static_cast<std::uint16_t>(item_bytes), true,
            static_cast<std::uint8_t>(words)};
  }

  void PrefetchHeader() const { Prefetch(header); }

  // The first of them, after which the hardware follows.
  void PrefetchItems() const {
    constexpr std::size_t kMostBytes = 1024;
    const std::size_t bytes = is_sorted ? std::min<std::size_t>(body_bytes, kMostBytes) : 0;
    for (std::size_t at = 0; at < bytes; at += kCacheLineBytes) Prefetch(body + at);
  }

  void PrefetchRegisters(std::span<const Register> registers) const {
    if (is_sorted) {
      for (const Register each : registers) PrefetchItemOf(each.index);
    } else if (body_bytes > 0) {
      for (const Register each : registers) Prefetch(body + each.index % (kRegisterCount / 2));
    }
  }

  void PrefetchItemOf(std::uint16_t index) const {
    // Indexes are spread evenly, so the register is near its share of the way.
    const auto prefetch_share = [index](std::uintptr_t start, std::size_t bytes) {
      const std::uintptr_t guess = start + index * bytes / kRegisterCount;
      Prefetch(guess - kCacheLineBytes / 2);
      Prefetch(guess + kCacheLineBytes / 2);
    };
    prefetch_share(body, body_bytes);
    const std::size_t bit_bytes = words_before_body * sizeof(std::uint64_t);
    if (bit_bytes > 0) prefetch_share(body - bit_bytes, bit_bytes);
  }

  std::uintptr_t header = 0;
  std::uintptr_t body = 0;
  std::uint16_t body_bytes = 0;
  bool is_sorted = false;
  std::uint8_t words_before_body = 0;
};

}  // namespace footfall::hll
