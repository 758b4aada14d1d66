#include "sketch/fine/cohorts.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sketch/fine/intersection.h"
#include "sketch/fine/kernels.h"

namespace footfall::fine {
namespace {

// One pass over the tokens serves every cell.
std::vector<Cohort> FollowExactly(std::span<const Set> steps, std::span<const Set> earlier) {
  const std::size_t count = steps.size();
  std::vector<Set> sets(steps.begin(), steps.end());
  sets.insert(sets.end(), earlier.begin(), earlier.end());

  std::vector<std::uint64_t> cells(count * count);
  std::vector<std::uint64_t> seen;
  std::vector<std::uint64_t> cohort;
  Set::ForEachSlice(sets, [&](std::span<const Set::Bitmap> bitmaps) {
    seen.assign(bitmaps.front().size(), 0);
    cohort.resize(seen.size());
    for (std::size_t step = 0; step < count; ++step) {
      for (std::size_t word = 0; word < seen.size(); ++word) {
        if (!earlier.empty()) seen[word] |= bitmaps[count + step][word];
        cohort[word] = bitmaps[step][word] & ~seen[word];
      }
      for (std::size_t later = step; later < count; ++later)
        cells[step * count + later] += CountCommonBits(cohort, bitmaps[later]);
    }
  });

  std::vector<Cohort> cohorts(count);
  for (std::size_t step = 0; step < count; ++step) {
    cohorts[step].size = Cardinality::Exactly(cells[step * count + step]);
    for (std::size_t later = step + 1; later < count; ++later)
      cohorts[step].returning.push_back(Cardinality::Exactly(cells[step * count + later]));
  }
  return cohorts;
}

}  // namespace

std::vector<Cohort> FollowCohorts(std::span<const Set> steps, std::span<const Set> earlier) {
  if (steps.empty()) return {};
  const auto only_lists = [](std::span<const Set> sets) {
    std::vector<Set> lists(sets.size());
    std::ranges::transform(sets, lists.begin(),
                           [](const Set& set) { return set.is_exact() ? set : Set(); });
    return lists;
  };
  std::vector<Cohort> cohorts = FollowExactly(only_lists(steps), only_lists(earlier));
  if (std::ranges::all_of(steps, &Set::is_exact) && std::ranges::all_of(earlier, &Set::is_exact))
    return cohorts;

  // The cells that need any other set are done again.
  std::vector<Set> flat(steps.size());
  std::ranges::transform(steps, flat.begin(), &Set::Flatten);
  Set seen = Set().Flatten();
  for (std::size_t step = 0; step < flat.size(); ++step) {
    if (!earlier.empty()) {
      seen.Add(earlier[step]);
      seen = seen.Flatten();
    }
    Cohort& cohort = cohorts[step];
    const bool is_exact = flat[step].is_exact() && seen.is_exact();
    if (!is_exact) cohort.size = CountIntersection({{flat[step]}}, seen);
    for (std::size_t later = step + 1; later < flat.size(); ++later) {
      if (is_exact && flat[later].is_exact()) continue;
      cohort.returning[later - step - 1] =
          CountIntersection({{flat[step], flat[later]}}, seen).AtMost(cohort.size.count);
    }
  }
  return cohorts;
}

}  // namespace footfall::fine
