#include "sketch/hll/bucket_form.h"

#include <algorithm>

#include "sketch/hll/bits.h"

namespace footfall::hll {

// A word of bits and the items that it can mark take 72 bytes.
std::unique_ptr<BucketForm> BucketForm::WithRoomFor(std::size_t size) {
  const std::size_t bytes =
      SizeClassOf(sizeof(BucketForm) + (kBucketCount + size + 63) / 64 * 8 + size);
  std::unique_ptr<BucketForm> form = Allocate(bytes);
  form->words_ = static_cast<std::uint16_t>((kBucketCount + bytes - sizeof(BucketForm) + 71) / 72);
  std::fill_n(form->bits(), form->bit_bytes(), 0);
  return form;
}

std::unique_ptr<BucketForm> BucketForm::Create(const RegisterList& sorted) {
  std::unique_ptr<BucketForm> form = WithRoomFor(sorted.size());
  MakeNarrowItems(sorted, {form->bits(), form->bit_bytes()}, form->items());
  form->starts_.Assign(sorted);
  return form;
}

std::unique_ptr<BucketForm> BucketForm::Grown() const {
  std::unique_ptr<BucketForm> grown = WithRoomFor(size() + 1);
  grown->starts_ = starts_;
  std::copy_n(bits(), bit_bytes(), grown->bits());
  std::copy_n(items(), size(), grown->items());
  return grown;
}

Neighbours BucketForm::ZerosAround(std::uint16_t index, Slot slot) const {
  const std::size_t bucket = index / kBucketSize;
  const std::size_t next = slot.position + (slot.rank != 0 ? 1 : 0);
  const std::size_t begin =
      slot.position > 0 ? IndexOf(slot.position - 1, OneBefore(bits(), slot.position + bucket)) + 1
                        : 0;
  const std::size_t end =
      next < size() ? IndexOf(next, OneFrom(bits(), next + bucket)) : kRegisterCount;
  return {index - begin, end - index - 1};
}

void BucketForm::Set(Slot slot, Register r) {
  if (slot.rank == 0) {
    const std::size_t bucket = r.index / kBucketSize;
    std::copy_backward(items() + slot.position, items() + size(), items() + size() + 1);
    InsertOne({bits(), bit_bytes()}, slot.position + bucket);
    starts_.AddItemTo(bucket / kBucketsInBlock);
  }
  items()[slot.position] = MakeItem(r);
}

Tally BucketForm::ComputeTally() const {
  Tally tally{.zeros = static_cast<std::uint32_t>(kRegisterCount - size())};
  for (const std::uint8_t item : std::span(items(), size())) {
    tally.weight += kRankWeights[item & kRankLimit];
  }
  return tally;
}

void BucketForm::AppendTo(RegisterList& list) const {
  AppendNarrowItems({bits(), bit_bytes()}, {items(), size()}, list);
}

}  // namespace footfall::hll
