#include "sketch/hll/small_form.h"

#include <algorithm>

namespace footfall::hll {

std::unique_ptr<SmallForm> SmallForm::Create(const RegisterList& sorted) {
  auto form = Allocate(BytesFor(sorted.size()));
  MakeWideItems(sorted, form->items());
  form->starts_.Assign(sorted);
  return form;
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
    starts_.AddItemTo(r.index / kBlockSize);
  }
  items()[slot.position] = MakeItem(r);
}

Tally SmallForm::ComputeTally() const {
  Tally tally{.zeros = static_cast<std::uint32_t>(kRegisterCount - size())};
  for (const Item item : std::span(items(), size())) tally.weight += kRankWeights[RankOf(item)];
  return tally;
}

void SmallForm::AppendTo(RegisterList& list) const { AppendWideItems(starts_, items(), list); }

}  // namespace footfall::hll
