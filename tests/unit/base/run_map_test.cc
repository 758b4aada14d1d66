#include "base/run_map.h"

#include <algorithm>
#include <array>
#include <random>

#include <gtest/gtest.h>

namespace footfall {
namespace {

TEST(RunMapTest, AnyUpdatesAgreeWithAnArrayAndLeaveTheFewestRuns) {
  std::mt19937 random(1);
  std::array<RunMap::Value, 40> model{};
  const int size = static_cast<int>(model.size());
  RunMap map;
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    const int first = static_cast<int>(random() % size);
    const int last = std::min(size - 1, first + static_cast<int>(random() % 9) - 1);
    const unsigned kept = random() % 4;
    const unsigned added = random() % 2 * (random() % 4);
    const auto change = [&](RunMap::Value value) { return (value & kept) | added; };
    if (kept == 0) {
      map.Set(first, last, static_cast<RunMap::Value>(added));
    } else if (kept == 3) {
      map.SetBits(first, last, static_cast<RunMap::Value>(added));
    } else {
      map.Update(first, last, change);
    }
    for (int key = first; key <= last; ++key)
      model[key] = static_cast<RunMap::Value>(change(model[key]));

    std::size_t runs = 0;
    for (int key = 0; key < size; ++key) {
      ASSERT_EQ(map.At(key), model[key]);
      const bool ends_here = key + 1 < size ? model[key + 1] != model[key] : model[key] != 0;
      EXPECT_EQ(map.RunFrom(key).last == key, ends_here);
      runs += ends_here && model[key] != 0 ? 1 : 0;
    }
    EXPECT_EQ(map.runs().size(), runs);
    EXPECT_EQ(map.Covers(first, last),
              first > last || std::count(&model[first], &model[last] + 1, 0) == 0);
  }
}

}  // namespace
}  // namespace footfall
