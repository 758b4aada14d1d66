#include "sketch/hll/sketch.h"

#include <algorithm>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/redis_bytes.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

static_assert(std::is_nothrow_move_constructible_v<Sketch>);
static_assert(std::is_nothrow_move_assignable_v<Sketch>);

// Raises both, and compares what can be compared cheaply.
testing::AssertionResult RaiseBoth(Sketch& sketch, Model& model, Register r, std::size_t limit) {
  const bool covered = sketch.Covers(r);
  const bool rose = sketch.Raise(r, limit);
  if (rose == model.Raise(r, limit) && covered != rose && sketch.dense() == model.dense) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "raising " << r.index << " to " << +r.rank << " with limit " << limit << ": covered "
         << covered << ", rose " << rose << ", dense " << sketch.dense();
}

TEST(SketchTest, StartsEmptySparseAndStale) {
  Sketch sketch;
  EXPECT_EQ(Encode(sketch), std::string("HYLL\1\0\0\0\0\0\0\0\0\0\0\x80\x7f\xff", 18));
  EXPECT_EQ(sketch.allocated_bytes(), 0);
  EXPECT_EQ(sketch.Count(), 0);
}

TEST(SketchTest, FollowsTheModelThroughEveryForm) {
  for (const std::size_t limit : {kDefaultLimit, kNoLimit}) {
    Random random(limit);
    Sketch sketch;
    Model model;
    for (std::size_t visitors = 1, next_check = 1; visitors <= 400'000; ++visitors) {
      ASSERT_TRUE(RaiseBoth(sketch, model, Visitor(random), limit));
      if (visitors < next_check) continue;
      ASSERT_TRUE(Agree(sketch, model)) << visitors;
      ASSERT_EQ(sketch.Count(), model.Count());
      next_check += visitors / 2 + 1;
    }
    EXPECT_EQ(sketch.dense(), limit == kDefaultLimit);
  }
}

// Few indexes and few ranks make runs that split and join, at both ends and across a block's edge.
TEST(SketchTest, TracksTheSparseSizeAndTurnsDenseOnTheSameUpdateAsTheModel) {
  Random random(2);
  for (int round = 0; round < 120; ++round) {
    const std::size_t width = round % 2 == 0 ? 14 : 200;
    const std::size_t first = std::array<std::size_t, 3>{0, 2041, 16384 - width}[round % 3];
    Sketch sketch;
    Model model;
    for (int step = 0; step < 40 && !model.dense; ++step) {
      const Register r = At(first + Between(random, 0, width - 1), Between(random, 1, 2));
      const std::size_t size = EncodedSize(sketch);
      for (const std::size_t limit : {size + 1, size + 2, std::size_t{0}}) {
        Sketch sketch_copy = sketch;
        Model model_copy = model;
        ASSERT_TRUE(RaiseBoth(sketch_copy, model_copy, r, limit));
      }
      ASSERT_TRUE(RaiseBoth(sketch, model, r, kNoLimit));
      ASSERT_EQ(Encode(sketch), model.Bytes());
    }
  }
}

TEST(SketchTest, TracksTheSparseSizeInTheLargeFormToo) {
  Random random(3);
  Model model;
  std::fill_n(model.ranks.begin(), 4000, 1);
  Sketch sketch = model.ToSketch();
  for (int step = 0; step < 600; ++step) {
    const std::size_t index =
        step % 2 == 0 ? Between(random, 3950, 4050) : Between(random, 0, 16383);
    ASSERT_TRUE(RaiseBoth(sketch, model, At(index, Between(random, 1, 3)), 100'000));
    ASSERT_EQ(EncodedSize(sketch), model.Bytes().size());
  }
  EXPECT_TRUE(Agree(sketch, model));
}

TEST(SketchTest, JudgesTheSizeBeforeJoiningNeighbours) {
  Sketch sketch;
  sketch.Raise(At(0, 1), kNoLimit);
  const std::size_t size = EncodedSize(sketch);
  Sketch roomy = sketch;

  roomy.Raise(At(1, 1), size + 1);
  sketch.Raise(At(1, 1), size);

  EXPECT_EQ(EncodedSize(roomy), size);
  EXPECT_TRUE(sketch.dense());
}

TEST(SketchTest, ABatchRisesAsItsElementsWouldOneByOne) {
  Random random(9);
  Sketch sketch;
  Model model;
  for (int round = 0; round < 200; ++round) {
    std::vector<Register> batch(Between(random, 0, round));
    for (Register& each : batch) each = Visitor(random);
    if (!batch.empty()) batch.push_back(batch.front());
    std::vector<Register> risen;
    for (const Register each : batch) {
      if (model.Raise(each, kDefaultLimit)) risen.push_back(each);
    }
    batch.resize(sketch.registers().KeepUncovered(batch));
    batch.resize(sketch.RaiseAll(batch, kDefaultLimit));
    ASSERT_EQ(batch, risen);
  }
  EXPECT_TRUE(Agree(sketch, model));
}

// The search first tries where an index would be if they were spread evenly.
TEST(SketchTest, FindsRegistersHoweverUnevenlyTheyAreSpread) {
  Random random(10);
  for (int round = 0; round < 30; ++round) {
    Sketch sketch;
    Model model;
    for (int cluster = 0; cluster < 6; ++cluster) {
      const std::size_t start = Between(random, 0, 4000);
      for (int i = 0; i < 5 * round; ++i) {
        const Register r = At(start + Between(random, 0, 300), Between(random, 1, 31));
        ASSERT_EQ(sketch.Raise(r, kNoLimit), model.Raise(r, kNoLimit));
      }
    }
    for (std::uint16_t index = 0; index < 4400; ++index) {
      ASSERT_EQ(sketch.RankAt(index), model.ranks[index]) << index;
    }
  }
}

TEST(SketchTest, TakesAnyRankInAnyForm) {
  Random random(4);
  for (const std::size_t visitors : {0, 3, 4, 50, 800, 2500, 5000}) {
    for (const std::size_t rank : {15, 16, 29, 30, 31, 32, 33, 40, 51, 63}) {
      Model model = Visited(random, visitors);
      model.ranks[100] = rank % 2;  // Both a new register and one that is set already.
      Sketch sketch = model.ToSketch();
      ASSERT_TRUE(RaiseBoth(sketch, model, At(100, rank), kNoLimit));
      ASSERT_TRUE(Agree(sketch, model)) << visitors << " visitors, rank " << rank;
      EXPECT_EQ(sketch.dense(), rank > 32);
    }
  }
}

TEST(SketchTest, MovesTheBaseUpPastThousandsOfExceptions) {
  Random random(5);
  Model model = Foreign(random, 0, 20);
  Sketch sketch = model.ToSketch();
  std::vector<std::size_t> indexes(16384);
  std::iota(indexes.begin(), indexes.end(), 0);
  for (const std::size_t lowest : {1, 9, 30, 45, 63}) {
    std::ranges::shuffle(indexes, random);
    for (const std::size_t index : indexes) {
      const std::size_t rank = Between(random, lowest, std::min<std::size_t>(lowest + 18, 63));
      ASSERT_TRUE(RaiseBoth(sketch, model, At(index, rank), kDefaultLimit));
    }
    ASSERT_TRUE(Agree(sketch, model)) << lowest;
  }
  EXPECT_LT(sketch.allocated_bytes(), 8300);
}

TEST(SketchTest, OnlyARiseMakesTheCountStaleAndTheOldCountStays) {
  Sketch sketch;
  sketch.Raise(At(7, 3), kDefaultLimit);
  EXPECT_EQ(sketch.Count(), 1);

  EXPECT_FALSE(sketch.Raise(At(7, 3), kDefaultLimit));
  EXPECT_EQ(sketch.header().cached_count, 1);

  EXPECT_TRUE(sketch.Raise(At(8, 1), kDefaultLimit));
  EXPECT_EQ(sketch.header().cached_count, kStaleBit | 1);
  EXPECT_EQ(sketch.Count(), 2);
}

TEST(SketchTest, AWrongCountThatIsMarkedFreshIsShownUntilACountMendsIt) {
  for (const bool dense : {false, true}) {
    Model model{.dense = dense, .cached_count = 99, .stale = false};
    model.ranks[7] = 1;
    Sketch sketch;
    sketch.Count();
    sketch = model.ToSketch();
    EXPECT_EQ(CountUnion(std::vector<const Sketch*>{&sketch}), 1);
    EXPECT_TRUE(Agree(sketch, model));

    EXPECT_EQ(sketch.Count(), 1);
    model.cached_count = 1;
    EXPECT_TRUE(Agree(sketch, model));
  }
}

TEST(SketchTest, CopiesAreIndependentAndMovingLeavesANewSketch) {
  Random random(6);
  for (const std::size_t visitors : {2, 200, 800, 2500, 50'000}) {
    const Model model = Visited(random, visitors);
    Sketch original = model.ToSketch();
    Sketch copy = Visited(random, 20).ToSketch();
    copy = original;
    const Sketch moved = std::move(original);
    EXPECT_TRUE(Agree(copy, model));

    EXPECT_TRUE(copy.Raise(At(1, 14), kNoLimit));
    EXPECT_TRUE(Agree(moved, model));
    EXPECT_TRUE(Agree(original, Model{}));  // NOLINT(bugprone-use-after-move)
  }
}

TEST(SketchTest, StaysWithinItsMemoryWhetherGrownOrDecoded) {
  const std::pair<std::size_t, std::size_t> budgets[] = {
      {4, 0}, {101, 224}, {950, 1280}, {2900, 3584}, {100'000, 8400}};
  Random random(7);
  for (const auto& [visitors, bytes] : budgets) {
    Sketch sketch;
    for (std::size_t i = 0; i < visitors; ++i) sketch.Raise(Visitor(random), kDefaultLimit);
    EXPECT_LE(sketch.allocated_bytes(), bytes);
    EXPECT_GE(sketch.allocated_bytes(), bytes * 3 / 4);
    EXPECT_LE(Decode(Encode(sketch))->allocated_bytes(), bytes);
  }
}

}  // namespace
}  // namespace footfall::hll
