// Up to four registers in ten bytes, sorted by index, with no allocation. One word holds four
// 16-bit indexes and another four 4-bit ranks, the first register lowest in both.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "sketch/hll/addresses.h"
#include "sketch/hll/estimator.h"
#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"
#include "sketch/hll/slot.h"

namespace footfall::hll {

class [[gnu::packed]] TinyForm {
 public:
  static constexpr std::size_t kMaxSize = 4;
  static constexpr std::uint8_t kRankLimit = 15;

  std::size_t size() const { return (std::bit_width(std::uint16_t{ranks_}) + 3) / 4; }
  static std::size_t allocated_bytes() { return 0; }
  static Addresses addresses() { return {}; }

  Register operator[](std::size_t position) const {
    return {static_cast<std::uint16_t>(indexes_ >> 16 * position),
            static_cast<std::uint8_t>(ranks_ >> 4 * position & 0xf)};
  }

  Slot Find(std::uint16_t index) const {
    Slot slot{};
    for (std::size_t position = 0; position < kMaxSize; ++position) {
      const Register held = (*this)[position];  // Rank 0 if unused.
      slot.rank |= held.index == index ? held.rank : 0;
      slot.position += held.rank != 0 && held.index < index ? 1 : 0;
    }
    return slot;
  }

  bool CanSet(Slot slot, Register r) const {
    return r.rank <= kRankLimit && (slot.rank != 0 || size() < kMaxSize);
  }

  void Set(Slot slot, Register r) {
    std::uint64_t ranks = ranks_;
    if (slot.rank == 0) {
      indexes_ = OpenField(indexes_, 16, slot.position) | std::uint64_t{r.index}
                                                              << 16 * slot.position;
      ranks = OpenField(ranks, 4, slot.position);
    }
    ranks_ = static_cast<std::uint16_t>(ranks ^ (slot.rank ^ r.rank) << 4 * slot.position);
  }

  Tally ComputeTally() const {
    Tally tally{.zeros = kRegisterCount - kMaxSize};
    for (std::size_t position = 0; position < kMaxSize; ++position)
      tally.Add((*this)[position].rank);
    return tally;
  }

  void AppendTo(RegisterList& list) const {
    for (std::size_t position = 0; position < size(); ++position) list.push_back((*this)[position]);
  }

 private:
  // Moves the fields from `position` on up by one, and leaves zeros in the gap.
  static std::uint64_t OpenField(std::uint64_t word, std::size_t width, std::size_t position) {
    const std::uint64_t below = (std::uint64_t{1} << width * position) - 1;
    return (word & below) | (word & ~below) << width;
  }

  std::uint64_t indexes_ = 0;
  std::uint16_t ranks_ = 0;
};

}  // namespace footfall::hll
