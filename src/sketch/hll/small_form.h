// The registers that are set, two bytes each and sorted by index.
//
// The indexes are cut into 8 blocks of 2,048. A directory of where each block starts supplies an
// index's top 3 bits, and the items follow it: the other 11 bits, then 5 bits of rank.
#pragma once

#include <algorithm>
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

class SmallForm : public GrowingForm<SmallForm> {
 public:
  // Fills 1 KiB. Below that the bucket form would save few bytes, and it is slower to read.
  static constexpr std::size_t kMaxSize = kMostWideItems;
  static constexpr std::uint8_t kRankLimit = 31;

  // `sorted` must be within both limits, and neither be empty nor have a rank 0.
  static std::unique_ptr<SmallForm> Create(const RegisterList& sorted);

  std::size_t size() const { return starts_.back(); }
  std::size_t used_bytes() const { return BytesFor(size()); }
  Addresses addresses() const { return Addresses::OfSorted(this, items(), size() * sizeof(Item)); }
  Register operator[](std::size_t position) const;

  Slot Find(std::uint16_t index) const {
    const std::size_t block = index / kBlockSize;
    const std::size_t end = starts_[block + 1];
    const Item key = MakeItem({index, 0});

    std::size_t position = starts_[block];
    std::size_t length = end - position;
    if (length == 0) return {0, position};

    // Hashed indexes are spread evenly, so the item is nearly always close to its share of the way.
    if (length > kWindowItems) {
      const std::size_t guess = position + index % kBlockSize * length / kBlockSize;
      const std::size_t first =
          std::clamp(guess, position + kWindowItems / 2, end - kWindowItems / 2) - kWindowItems / 2;
      const std::size_t last = first + kWindowItems - 1;
      if ((first == position || items()[first] < key) && (last == end - 1 || items()[last] > key)) {
        position = first;
        length = kWindowItems;
      }
    }

    // A binary search in which no branch depends on an item.
    for (; length > 1; length -= length / 2) {
      const std::size_t middle = position + length / 2;
      position = items()[middle] <= (key | kRankLimit) ? middle : position;
    }
    const Item item = items()[position];
    const unsigned difference = item ^ key;
    return {static_cast<std::uint8_t>(difference <= kRankLimit ? difference : 0),
            position + (item < key ? 1 : 0)};
  }

  void Set(Slot slot, Register r);

  Tally ComputeTally() const;
  void AppendTo(RegisterList& list) const;

 private:
  friend GrowingForm;

  using Item = std::uint16_t;
  static constexpr int kRankBits = kWideItemRankBits;
  static constexpr std::size_t kBlockSize = std::size_t{1} << (16 - kRankBits);
  static constexpr std::size_t kBlockCount = kRegisterCount / kBlockSize;
  static constexpr std::size_t kWindowItems = 32;

  static Item MakeItem(Register r) { return static_cast<Item>(r.index << kRankBits | r.rank); }
  static std::uint8_t RankOf(Item item) { return item & kRankLimit; }
  static Register RegisterOf(std::size_t block, Item item) {
    return {static_cast<std::uint16_t>(block * kBlockSize + (item >> kRankBits)), RankOf(item)};
  }
  static std::size_t BytesFor(std::size_t size) { return sizeof(SmallForm) + size * sizeof(Item); }

  SmallForm() = default;

  Item* items() { return tail<Item>(); }
  const Item* items() const { return tail<Item>(); }

  BlockStarts<kBlockCount> starts_{};
};

}  // namespace footfall::hll
