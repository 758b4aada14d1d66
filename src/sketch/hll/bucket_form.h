// The registers that are set, in a little over a byte each: an Elias-Fano code.
//
// The indexes are cut into 1,024 buckets of 16. An item is a byte with the index's low 4 bits and
// then 4 bits of rank, and the items are sorted by index. Before them come the buckets' sizes, as
// bits: a one for each item of a bucket, then a zero. So an item's bit is at its position plus its
// bucket. A directory of 16 blocks shortens the walk to a bucket.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "sketch/hll/addresses.h"
#include "sketch/hll/estimator.h"
#include "sketch/hll/growing_form.h"
#include "sketch/hll/item_kernels.h"
#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"
#include "sketch/hll/slot.h"

namespace footfall::hll {

class BucketForm : public GrowingForm<BucketForm> {
 public:
  // About where Redis turns to its dense string, which a union would read quicker than this.
  static constexpr std::size_t kMaxSize = kMostNarrowItems;
  static constexpr std::uint8_t kRankLimit = 15;

  // `sorted` must be within both limits, and neither be empty nor have a rank 0.
  static std::unique_ptr<BucketForm> Create(const RegisterList& sorted);
  std::unique_ptr<BucketForm> Grown() const;

  std::size_t size() const { return starts_.back(); }
  std::size_t used_bytes() const { return sizeof(BucketForm) + bit_bytes() + size(); }
  Addresses addresses() const { return Addresses::OfSorted(this, items(), size(), words_); }

  Slot Find(std::uint16_t index) const {
    const std::size_t block = index / kBucketSize / kBucketsInBlock;
    const std::size_t bucket = block * kBucketsInBlock;
    return FindNarrowItem(bits(), items(), starts_[block] + bucket, bucket, index);
  }
  Neighbours ZerosAround(std::uint16_t index, Slot slot) const;

  void Set(Slot slot, Register r);

  Tally ComputeTally() const;
  void AppendTo(RegisterList& list) const;

 private:
  friend GrowingForm;

  static constexpr std::size_t kBucketSize = 16;
  static constexpr std::size_t kBucketCount = kRegisterCount / kBucketSize;
  static constexpr std::size_t kBlockCount = 16;
  static constexpr std::size_t kBucketsInBlock = kBucketCount / kBlockCount;

  static std::uint8_t MakeItem(Register r) {
    return static_cast<std::uint8_t>(r.index << 4 | r.rank);
  }
  static std::unique_ptr<BucketForm> WithRoomFor(std::size_t size);

  BucketForm() = default;

  std::size_t bit_bytes() const { return words_ * sizeof(std::uint64_t); }
  std::uint8_t* bits() { return tail(); }
  const std::uint8_t* bits() const { return tail(); }
  std::uint8_t* items() { return tail() + bit_bytes(); }
  const std::uint8_t* items() const { return tail() + bit_bytes(); }

  // Of the item at `position`, whose bit is `bit`.
  std::size_t IndexOf(std::size_t position, std::size_t bit) const {
    return (bit - position) * kBucketSize + (items()[position] >> 4);
  }

  BlockStarts<kBlockCount> starts_{};
  std::uint16_t words_ = 0;   // Of bits: enough for as many items as the allocation can take.
  std::uint32_t unused_ = 0;  // Aligns them.
};

}  // namespace footfall::hll
