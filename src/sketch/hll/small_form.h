// The registers that are set, two bytes each and sorted by index, in one allocation.
//
// The indexes are cut into 8 blocks of 2,048. A directory of where each block starts supplies an
// index's top 3 bits, and the items follow it: the other 11 bits, then 5 bits of rank.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sketch/hll/addresses.h"
#include "sketch/hll/estimator.h"
#include "sketch/hll/register.h"
#include "sketch/hll/slot.h"

namespace footfall::hll {

class SmallForm {
 public:
  // Fills 7 KiB. With the next size of allocation it would be no smaller than the large form.
  static constexpr std::size_t kMaxSize = 3575;
  static constexpr std::uint8_t kRankLimit = 31;

  // `sorted` must be within both limits, and have no rank 0.
  static std::unique_ptr<SmallForm> Create(std::span<const Register> sorted);
  std::unique_ptr<SmallForm> Clone() const { return CopyWithRoomFor(size()); }

  SmallForm(const SmallForm&) = delete;
  SmallForm& operator=(const SmallForm&) = delete;

  // The allocation is longer than the class, so the global sized delete would be told a wrong size.
  static void operator delete(void* memory) { ::operator delete(memory); }

  std::size_t size() const { return starts_.back(); }
  std::size_t allocated_bytes() const { return AllocationFor(size()); }
  Addresses addresses() const {
    return {AddressOf(this), AddressOf(items()), static_cast<std::uint16_t>(size() * sizeof(Item)),
            true};
  }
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

  bool CanSet(Slot slot, Register r) const {
    return r.rank <= kRankLimit && (slot.rank != 0 || size() < kMaxSize);
  }

  // Whether the allocation has no room for another register.
  bool full() const { return BytesFor(size()) == allocated_bytes(); }
  std::unique_ptr<SmallForm> CopyWithRoomFor(std::size_t size) const;

  // A register that is not set yet needs room.
  void Set(Slot slot, Register r);

  bool operator==(const SmallForm& other) const {
    return starts_ == other.starts_ && std::equal(items(), items() + size(), other.items());
  }

  Tally ComputeTally() const;
  void RaiseRanks(Ranks& ranks) const;
  std::vector<Register> List() const;

 private:
  using Item = std::uint16_t;
  static constexpr int kRankBits = 5;
  static constexpr std::size_t kBlockSize = std::size_t{1} << (16 - kRankBits);
  static constexpr std::size_t kBlockCount = kRegisterCount / kBlockSize;
  static constexpr std::size_t kWindowItems = 32;

  static Item MakeItem(Register r) { return static_cast<Item>(r.index << kRankBits | r.rank); }
  static std::uint8_t RankOf(Item item) { return item & kRankLimit; }
  static Register RegisterOf(std::size_t block, Item item) {
    return {static_cast<std::uint16_t>(block * kBlockSize + (item >> kRankBits)), RankOf(item)};
  }

  static void RaiseFour(const Item* four, std::uint8_t* block_ranks);

  static std::size_t BytesFor(std::size_t size) { return sizeof(SmallForm) + size * sizeof(Item); }
  static std::size_t AllocationFor(std::size_t size) {
    const std::size_t bytes = BytesFor(size);
    const std::size_t step = std::max<std::size_t>(16, std::bit_floor(bytes) / 4);
    return (bytes + step - 1) & ~(step - 1);
  }
  static std::unique_ptr<SmallForm> Allocate(std::size_t size);

  // How many items must fit after the directory.
  struct Room {
    std::size_t size;
  };
  static void* operator new(std::size_t /*directory_bytes*/, Room room) {
    return ::operator new(AllocationFor(room.size));
  }

  SmallForm() = default;

  Item* items() { return reinterpret_cast<Item*>(this + 1); }
  const Item* items() const { return reinterpret_cast<const Item*>(this + 1); }
  std::span<const Item> ItemsOf(std::size_t block) const {
    return {items() + starts_[block], items() + starts_[block + 1]};
  }

  std::array<std::uint16_t, kBlockCount + 1> starts_{};
};

}  // namespace footfall::hll
