#include "sketch/rows/numbering.h"

#include <cstdint>
#include <optional>

#include <gtest/gtest.h>

namespace footfall::rows {
namespace {

// Each thing is its own number. Many share a hash, and all start at the table's last slots.
std::optional<std::uint32_t> NumberWithCollisions(Numbering& numbering, std::uint32_t thing) {
  return numbering.NumberOf(~std::uint64_t{thing % 7},
                            [thing](std::uint32_t number) { return number == thing; });
}

TEST(NumberingTest, KeepsItsNumbersAsItGrowsAndGivesNoMoreAtTheLimit) {
  Numbering numbering(/*expected=*/0, /*limit=*/300);
  for (int round = 0; round < 2; ++round) {
    for (std::uint32_t thing = 0; thing < 300; ++thing)
      ASSERT_EQ(NumberWithCollisions(numbering, thing), thing);
    EXPECT_EQ(NumberWithCollisions(numbering, 300), std::nullopt);
  }
}

}  // namespace
}  // namespace footfall::rows
