#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace footfall::rows {

// Numbers things from 0 in the order that they come. The caller keeps them by their numbers, so
// this hash table has only eight bytes a slot, and mostly fits the cache.
class Numbering {
 public:
  // It numbers no more than `limit`, and starts with room for `expected`.
  Numbering(std::size_t expected, std::size_t limit) : limit_(limit) { Reserve(expected); }

  void Reserve(std::size_t count) {
    if (2 * count < slots_.size()) return;
    const std::size_t slot_count = std::bit_ceil(2 * count + 2);
    for (const Slot old : std::exchange(slots_, std::vector<Slot>(slot_count))) {
      if (old.number_plus_one != 0) Probe(old.hash, [](std::uint32_t) { return false; }) = old;
    }
  }

  // The number for which `is_same(number)` holds, or else the next one. Empty at the limit.
  template <typename IsSame>
  std::optional<std::uint32_t> NumberOf(std::uint64_t hash, IsSame is_same) {
    const auto short_hash = static_cast<std::uint32_t>(hash);
    Slot& slot = Probe(short_hash, is_same);
    if (slot.number_plus_one != 0) return slot.number_plus_one - 1;
    if (size_ >= limit_) return std::nullopt;
    slot = {short_hash, ++size_};
    if (2 * std::size_t{size_} >= slots_.size()) [[unlikely]]
      Reserve(size_);
    return size_ - 1;
  }

 private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t number_plus_one;  // 0 if the slot is free.
  };

  template <typename IsSame>
  Slot& Probe(std::uint32_t hash, IsSame is_same) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number_plus_one == 0 || (slot.hash == hash && is_same(slot.number_plus_one - 1)))
        return slot;
    }
  }

  std::vector<Slot> slots_;  // A power of two, and under half of them in use.
  std::uint32_t size_ = 0;
  std::size_t limit_;
};

}  // namespace footfall::rows
