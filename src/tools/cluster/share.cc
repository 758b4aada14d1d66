#include "tools/cluster/share.h"

#include <algorithm>
#include <vector>

namespace footfall::cluster_tool {

cluster::SlotSet SlotsForEvenShare(const cluster::SlotMap& map, std::size_t group) {
  std::vector<std::vector<int>> slots(map.groups().size());
  for (int slot = 0; slot < keyspace::kSlotCount; ++slot) slots[map.GroupOf(slot)].push_back(slot);
  const auto sharers =
      std::ranges::count(slots, false, &std::vector<int>::empty) + (slots[group].empty() ? 1 : 0);
  const std::size_t share = keyspace::kSlotCount / sharers;

  cluster::SlotSet wanted;
  for (std::size_t count = slots[group].size(); count < share; ++count) {
    std::vector<int>& richest = *std::ranges::max_element(slots, {}, &std::vector<int>::size);
    wanted.set(richest.back());
    richest.pop_back();
  }
  return wanted;
}

}  // namespace footfall::cluster_tool
