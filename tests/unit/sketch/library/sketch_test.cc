#include "footfall/sketch.h"

#include <string>
#include <utility>

#include <gtest/gtest.h>

namespace footfall {
namespace {

Sketch OfUsers(int first, int end) {
  Sketch sketch;
  for (int user = first; user < end; ++user) sketch.Add("user:" + std::to_string(user));
  return sketch;
}

TEST(PublicSketchTest, CountsEachElementOnce) {
  Sketch sketch;
  EXPECT_EQ(sketch.Count(), 0);
  EXPECT_TRUE(sketch.Add("ann"));
  EXPECT_TRUE(sketch.Add("bob"));
  EXPECT_FALSE(sketch.Add("ann"));
  EXPECT_EQ(sketch.Count(), 2);
}

TEST(PublicSketchTest, MergingEqualsAddingEverything) {
  Sketch sketch = OfUsers(0, 6000);
  sketch.Merge(OfUsers(4000, 10'000));
  sketch.Merge(sketch);
  sketch.Merge(Sketch());
  EXPECT_EQ(sketch.ToRedisBytes(), OfUsers(0, 10'000).ToRedisBytes());
  EXPECT_NEAR(static_cast<double>(sketch.Count()), 10'000, 250);
}

TEST(PublicSketchTest, WritesRedisBytes) {
  const std::string header("HYLL\1\0\0\0\0\0\0\0\0\0\0\x80", 16);
  Sketch sketch;
  EXPECT_EQ(sketch.ToRedisBytes(), header + "\x7f\xff");
  sketch.Add("a");
  EXPECT_EQ(sketch.ToRedisBytes(), header + "\x71\xa6\x84\x4e\x57");
  EXPECT_EQ(OfUsers(0, 2000).ToRedisBytes().size(), 12'304);
}

TEST(PublicSketchTest, ReadsItsOwnBytesAndRefusesDamagedOnes) {
  for (const int users : {0, 100, 20'000}) {
    const std::string bytes = OfUsers(0, users).ToRedisBytes();
    EXPECT_EQ(Sketch::FromRedisBytes(bytes).value().ToRedisBytes(), bytes);
    EXPECT_FALSE(Sketch::FromRedisBytes(bytes.substr(0, bytes.size() - 1)));
  }
  EXPECT_FALSE(Sketch::FromRedisBytes("hello"));
}

TEST(PublicSketchTest, IgnoresAWrongCachedCount) {
  std::string bytes = OfUsers(0, 3).ToRedisBytes();
  bytes[8] = 99;
  bytes[15] = 0;
  EXPECT_EQ(Sketch::FromRedisBytes(bytes).value().Count(), 3);
}

TEST(PublicSketchTest, CopiesAreIndependentAndMovingLeavesAnEmptySketch) {
  Sketch original = OfUsers(0, 10);
  Sketch copy;
  copy = original;
  copy.Add("ann");
  const Sketch moved = std::move(original);

  EXPECT_EQ(copy.Count(), 11);
  EXPECT_EQ(moved.Count(), 10);
  EXPECT_EQ(original.Count(), 0);  // NOLINT(bugprone-use-after-move)
  EXPECT_TRUE(original.Add("ann"));
}

}  // namespace
}  // namespace footfall
