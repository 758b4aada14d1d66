// Registers in pairs, a nibble each, without the pairs that are empty. A bitmap marks the others,
// so a union spreads them out with shuffles, in the same time however many they are. A directory of
// 8 blocks gives a pair's position, from a count of the marks between it and the nearer end.
//
// The highest nibble means that the rank is an exception. One visitor in 16,384 makes one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "sketch/hll/addresses.h"
#include "sketch/hll/bits.h"
#include "sketch/hll/estimator.h"
#include "sketch/hll/growing_form.h"
#include "sketch/hll/item_kernels.h"
#include "sketch/hll/register.h"
#include "sketch/hll/slot.h"
#include "sketch/hll/tiny_form.h"

namespace footfall::hll {

class BitmapForm : public GrowingForm<BitmapForm> {
 public:
  // About 4,000 visitors. Beyond that, making room for a pair costs more time than it saves memory.
  static constexpr std::size_t kMaxSize = 3584;

  // `size` of the ranks are not zero. Null if they, or their exceptions, do not fit.
  static std::unique_ptr<BitmapForm> Create(const Ranks& ranks, std::size_t size);

  std::size_t used_bytes() const { return sizeof(BitmapForm) + pair_count(); }
  Addresses addresses() const {
    return Addresses::OfSorted(this, pairs(), pair_count(), sizeof(bitmap_) / 8);
  }

  Slot Find(std::uint16_t index) const;
  Neighbours ZerosAround(std::uint16_t index, Slot slot) const;

  bool CanSet(Slot slot, Register r) const {
    if (slot.rank == 0 && size_ == kMaxSize) return false;
    return r.rank < kMaxNibble || exceptions_.CanSet(exceptions_.Find(r.index), ExcessOf(r));
  }
  bool TakesItem(Slot /*slot*/, Register r) const { return !IsOne(bitmap_.data(), r.index / 2); }
  void Set(Slot slot, Register r);

  Tally ComputeTally() const;
  void RaiseRanks(Ranks& ranks) const;

 private:
  friend GrowingForm;

  static constexpr std::size_t kBlockSize = 2 * kCountedBits;  // In pairs.
  static constexpr std::size_t kBlockCount = kPairCount / kBlockSize;

  // An exception is stored as what its rank has above kMaxWeighedNibble.
  static Register ExcessOf(Register r) {
    return {r.index, static_cast<std::uint8_t>(r.rank - kMaxWeighedNibble)};
  }
  Register ExceptionAt(std::size_t position) const {
    const Register excess = exceptions_[position];
    return {excess.index, static_cast<std::uint8_t>(excess.rank + kMaxWeighedNibble)};
  }

  BitmapForm() = default;

  std::size_t pair_count() const { return starts_.back(); }
  std::uint8_t* pairs() { return tail(); }
  const std::uint8_t* pairs() const { return tail(); }

  // The pair that `index` is in, or 0. `position` is that of its slot.
  std::uint8_t PairOf(std::uint16_t index, std::size_t position) const {
    const unsigned marked = IsOne(bitmap_.data(), index / 2) ? 1 : 0;
    // Without a branch. If it is not marked, this reads the byte before, which is always ours.
    return static_cast<std::uint8_t>(*(pairs() + position + marked - 1) * marked);
  }

  BlockStarts<kBlockCount> starts_{};
  std::uint16_t size_ = 0;
  TinyForm exceptions_;
  PairBitmap bitmap_;
};

}  // namespace footfall::hll
