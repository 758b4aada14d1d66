#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace footfall::rows {

// A counting sort. Calls `visit(group, span<const Item>)` for each group below `group_count`.
template <typename Item, typename Visitor>
void ForEachGroup(std::span<const Item> items, std::size_t group_count,
                  std::uint32_t Item::*group_of, Visitor visit) {
  std::vector<std::size_t> next(group_count + 1);
  for (const Item& item : items) ++next[item.*group_of + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<Item> sorted(items.size());
  for (const Item& item : items) sorted[next[item.*group_of]++] = item;
  for (std::size_t group = 0, begin = 0; group < group_count; begin = next[group++]) {
    visit(group, std::span<const Item>(sorted).subspan(begin, next[group] - begin));
  }
}

}  // namespace footfall::rows
