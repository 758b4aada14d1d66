#include "sketch/hll/small_form.h"

#include <algorithm>
#include <bit>
#include <new>

namespace footfall::hll {

// Four steps to each power of two, like the size classes of modern allocators. As the form never
// shrinks, its size tells its capacity.
std::unique_ptr<SmallForm> SmallForm::Allocate(std::size_t size) {
  return std::unique_ptr<SmallForm>(new (Room{size}) SmallForm);
}

std::unique_ptr<SmallForm> SmallForm::Create(std::span<const Register> sorted) {
  auto form = Allocate(sorted.size());
  std::ranges::transform(sorted, form->items(), MakeItem);
  for (std::size_t block = 1; block <= kBlockCount; ++block) {
    const auto start = std::ranges::lower_bound(sorted, block * kBlockSize, {}, &Register::index);
    form->starts_[block] = static_cast<std::uint16_t>(start - sorted.begin());
  }
  return form;
}

std::unique_ptr<SmallForm> SmallForm::CopyWithRoomFor(std::size_t size) const {
  auto copy = Allocate(size);
  copy->starts_ = starts_;
  std::copy_n(items(), this->size(), copy->items());
  return copy;
}

Register SmallForm::operator[](std::size_t position) const {
  const auto wanted = static_cast<std::uint16_t>(position);
  std::uint16_t block = 0;
  for (std::size_t next = 1; next <= kBlockCount; ++next) {
    block = static_cast<std::uint16_t>(block + (starts_[next] <= wanted ? 1 : 0));
  }
  return RegisterOf(block, items()[position]);
}

void SmallForm::Set(Slot slot, Register r) {
  if (slot.rank == 0) {
    std::copy_backward(items() + slot.position, items() + size(), items() + size() + 1);
    // Always eight steps, so that the compiler makes one vector addition of them.
    const auto block = static_cast<std::uint16_t>(r.index / kBlockSize);
    for (std::uint16_t each = 0; each < kBlockCount; ++each) {
      starts_[each + 1] = static_cast<std::uint16_t>(starts_[each + 1] + (each >= block ? 1 : 0));
    }
  }
  items()[slot.position] = MakeItem(r);
}

Tally SmallForm::ComputeTally() const {
  Tally tally{.zeros = static_cast<std::uint32_t>(kRegisterCount - size())};
  for (const Item item : std::span(items(), size())) tally.weight += Tally::WeightOf(RankOf(item));
  return tally;
}

// Items have distinct indexes, so four can be read before any is written, which lets the loads
// run ahead.
[[gnu::always_inline]] inline void SmallForm::RaiseFour(const Item* four,
                                                        std::uint8_t* block_ranks) {
  const std::array<std::size_t, 4> wide = {four[0], four[1], four[2], four[3]};
  std::array<unsigned, 4> raised;
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i) {
    raised[i] = std::max<unsigned>(block_ranks[wide[i] >> kRankBits], wide[i] & kRankLimit);
  }
#pragma GCC unroll 4
  for (int i = 0; i < 4; ++i)
    block_ranks[wide[i] >> kRankBits] = static_cast<std::uint8_t>(raised[i]);
}

void SmallForm::RaiseRanks(Ranks& ranks) const {
  for (std::size_t block = 0; block < kBlockCount; ++block) {
    std::uint8_t* block_ranks = &ranks[block * kBlockSize];
    const std::span<const Item> block_items = ItemsOf(block);
    if (block_items.size() < 4) {
      for (const Item item : block_items) {
        std::uint8_t& rank = block_ranks[item >> kRankBits];
        rank = std::max(rank, RankOf(item));
      }
      continue;
    }
    // Raising twice does no harm, so the last four may overlap the others.
    const Item* last = &block_items[block_items.size() - 4];
    for (const Item* four = block_items.data(); four < last; four += 4)
      RaiseFour(four, block_ranks);
    RaiseFour(last, block_ranks);
  }
}

std::vector<Register> SmallForm::List() const {
  std::vector<Register> sorted(size());
  auto next = sorted.begin();
  for (std::size_t block = 0; block < kBlockCount; ++block) {
    for (const Item item : ItemsOf(block)) *next++ = RegisterOf(block, item);
  }
  return sorted;
}

}  // namespace footfall::hll
