#include "server/cluster/slot_set.h"

#include "base/text.h"
#include "server/config/peer_fields.h"

namespace footfall::cluster {

absl::StatusOr<SlotSet> ParseSlotSet(std::string_view text) {
  const auto ranges = config::ParseSlots(text);
  if (!ranges) {
    return Error(R"(the slots cannot be {}: expected 0 to {}, such as "0-99,200")", Quoted(text),
                 config::kLastSlot);
  }
  SlotSet slots;
  for (const auto [first, last] : *ranges)
    slots |= ~SlotSet() >> (config::kLastSlot - (last - first)) << first;
  return slots;
}

std::string PrintSlotSet(const SlotSet& slots) {
  std::string text;
  for (const auto [first, last] : RangesOf(slots)) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", first);
    if (last > first) text += fmt::format("-{}", last);
  }
  return text;
}

std::vector<config::SlotRange> RangesOf(const SlotSet& slots) {
  std::vector<config::SlotRange> ranges;
  for (int slot = 0; slot < keyspace::kSlotCount; ++slot) {
    if (!slots[slot]) continue;
    if (ranges.empty() || ranges.back().last + 1 < slot) ranges.push_back({slot, slot});
    ranges.back().last = slot;
  }
  return ranges;
}

}  // namespace footfall::cluster
