#include "sketch/hll/bitmap_form.h"

#include <algorithm>

namespace footfall::hll {

std::unique_ptr<BitmapForm> BitmapForm::Create(const Ranks& ranks, std::size_t size) {
  if (size > kMaxSize) return nullptr;
  TinyForm exceptions;
  for (const Register r : ListAtLeast(ranks, kMaxNibble)) {
    const Slot end{0, exceptions.size()};
    if (!exceptions.CanSet(end, ExcessOf(r))) return nullptr;
    exceptions.Set(end, ExcessOf(r));
  }

  PairBitmap bitmap;
  PairBuffer pairs;
  const std::size_t count = PackPairs(ranks, bitmap, pairs);
  std::unique_ptr<BitmapForm> form = Allocate(sizeof(BitmapForm) + count);
  form->size_ = static_cast<std::uint16_t>(size);
  form->exceptions_ = exceptions;
  form->bitmap_ = bitmap;
  std::copy_n(pairs.begin(), count, form->pairs());
  for (std::size_t bit = 0, marks = 0; bit < kPairCount; bit += kCountedBits) {
    marks += CountOnes(&bitmap[bit / 8], 0).from;
    form->starts_[bit / kBlockSize + 1] = static_cast<std::uint16_t>(marks);
  }
  return form;
}

Slot BitmapForm::Find(std::uint16_t index) const {
  const std::size_t half = index / 2 / kCountedBits;  // Of a block.
  const OnesAround marks = CountOnes(&bitmap_[half * kCountedBits / 8], index / 2 % kCountedBits);
  const std::size_t position =
      starts_[(half + 1) / 2] + marks.before - half % 2 * (marks.before + marks.from);
  const std::uint8_t nibble = PairOf(index, position) >> index % 2 * 4 & kMaxNibble;
  if (nibble == kMaxNibble) [[unlikely]] {
    return {ExceptionAt(exceptions_.Find(index).position).rank, position};
  }
  return {nibble, position};
}

Neighbours BitmapForm::ZerosAround(std::uint16_t index, Slot slot) const {
  const std::uint8_t own = PairOf(index, slot.position);
  const std::size_t next = slot.position + (own != 0 ? 1 : 0);
  std::size_t begin = 0;
  std::size_t end = kRegisterCount;
  if (slot.position > 0) {
    begin =
        2 * OneBefore(bitmap_.data(), index / 2) + (pairs()[slot.position - 1] >> 4 != 0 ? 2 : 1);
  }
  if (next < pair_count()) {
    end = 2 * OneFrom(bitmap_.data(), index / 2 + 1) + ((pairs()[next] & kMaxNibble) != 0 ? 0 : 1);
  }
  const bool odd = index % 2 != 0;
  if ((own >> (odd ? 0 : 4) & kMaxNibble) != 0) {  // The other of its pair.
    begin = odd ? index : begin;
    end = odd ? end : index + 1;
  }
  return {index - begin, end - index - 1};
}

void BitmapForm::Set(Slot slot, Register r) {
  const unsigned shift = r.index % 2 * 4;
  const unsigned other = PairOf(r.index, slot.position) & 0xf0 >> shift;
  if (TakesItem(slot, r)) {
    std::copy_backward(pairs() + slot.position, pairs() + pair_count(), pairs() + pair_count() + 1);
    SetOne(bitmap_.data(), r.index / 2);
    starts_.AddItemTo(r.index / 2 / kBlockSize);
  }
  pairs()[slot.position] = static_cast<std::uint8_t>(other | std::min(r.rank, kMaxNibble) << shift);
  if (r.rank >= kMaxNibble) exceptions_.Set(exceptions_.Find(r.index), ExcessOf(r));
  size_ = static_cast<std::uint16_t>(size_ + (slot.rank == 0 ? 1 : 0));
}

Tally BitmapForm::ComputeTally() const {
  Tally tally = SurveyNibbles({pairs(), pair_count()}, 0).tally;
  tally.zeros = static_cast<std::uint32_t>(kRegisterCount - size_);
  for (std::size_t position = 0; position < exceptions_.size(); ++position) {
    tally.Remove(kMaxWeighedNibble);
    tally.Add(ExceptionAt(position).rank);
  }
  return tally;
}

void BitmapForm::RaiseRanks(Ranks& ranks) const {
  RaiseToPairs(bitmap_, pairs(), ranks);
  for (std::size_t position = 0; position < exceptions_.size(); ++position) {
    const Register r = ExceptionAt(position);
    ranks[r.index] = std::max(ranks[r.index], r.rank);
  }
}

}  // namespace footfall::hll
