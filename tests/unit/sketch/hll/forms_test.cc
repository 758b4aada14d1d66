// The forms in memory and the short ways to a union, against the model.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/redis_bytes.h"
#include "sketch/hll/short_union.h"
#include "sketch/hll/sketch.h"
#include "sketch/hll/sparse_kernels.h"
#include "unit/sketch/hll/every_target.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

class FormsTest : public EveryTarget {
 protected:
  // With exactly that many registers set, and ranks that every form holds.
  Model WithSize(std::size_t size) {
    Model model;
    for (std::size_t set = 0; set < size;) {
      std::uint8_t& rank = model.ranks[Between(random_, 0, 16383)];
      set += rank == 0 ? 1 : 0;
      rank = static_cast<std::uint8_t>(Between(random_, 1, 14));
    }
    return model;
  }

  // However it got its registers, a sketch must be the same, and as large, as a decoded one.
  static void ExpectSettled(const Sketch& sketch, const Model& model) {
    ASSERT_TRUE(Agree(sketch, model));
    const Sketch decoded = model.ToSketch();
    EXPECT_TRUE(sketch.registers().IsSameAs(decoded.registers()));
    EXPECT_TRUE(Sketch(sketch).registers().IsSameAs(decoded.registers()));
    const std::size_t set = sketch.registers().List().size();
    EXPECT_GE(sketch.registers().MostSet(), set);
    if (sketch.allocated_bytes() < sizeof(Nibbles)) {
      EXPECT_EQ(sketch.allocated_bytes(), decoded.allocated_bytes()) << set;
    }
  }

  static void ExpectUnion(const std::vector<Model>& models) {
    Model all;
    std::vector<Sketch> sketches(models.size());
    std::vector<const Sketch*> pointers(models.size());
    for (std::size_t i = 0; i < models.size(); ++i) {
      std::ranges::transform(all.ranks, models[i].ranks, all.ranks.begin(),
                             [](auto x, auto y) { return std::max(x, y); });
      sketches[i] = models[i].ToSketch();
      pointers[i] = &sketches[i];
    }
    EXPECT_EQ(CountUnion(pointers), all.Estimate());

    Sketch merged;
    merged.Merge(pointers, kNoLimit);
    all.dense = std::ranges::any_of(models, &Model::dense);
    ExpectSettled(merged, all);
  }

  Random random_{1};
};

INSTANTIATE_TEST_SUITE_P(Targets, FormsTest, FormsTest::Targets(), FormsTest::NameOf);

TEST_P(FormsTest, GrowsThroughEveryFormAndSizeOfAllocation) {
  Sketch sketch;
  Model model;
  while (sketch.allocated_bytes() < sizeof(Nibbles)) {
    const Sketch before = sketch;
    const Register r = Visitor(random_);
    const bool rises = r.rank > model.ranks[r.index];
    ASSERT_EQ(sketch.Raise(r, kNoLimit), rises);
    if (sketch.allocated_bytes() != before.allocated_bytes()) {
      ExpectSettled(before, model);
      model.ranks[r.index] = r.rank;
      ExpectSettled(sketch, model);
      if (std::bit_width(sketch.allocated_bytes()) <= std::bit_width(before.allocated_bytes())) {
        EXPECT_LE(sketch.registers().MostSet(), before.registers().MostSet());
      }
      EXPECT_FALSE(sketch.registers().IsSameAs(before.registers()));
    }
    model.ranks[r.index] = std::max(model.ranks[r.index], r.rank);
  }
}

// Whole buckets and blocks are full, the rest are empty, and every new item goes first or last.
TEST_P(FormsTest, HoldsRegistersThatAreAllInARowUpToEachLimit) {
  const std::vector<std::size_t> limits = {SmallForm::kMaxSize, BucketForm::kMaxSize,
                                           BitmapForm::kMaxSize};
  for (const bool downwards : {false, true}) {
    Sketch sketch;
    Model model;
    for (std::size_t size = 1; size <= limits.back() + 1; ++size) {
      const Register r = At(downwards ? 16384 - size : size - 1, size % 14 + 1);
      ASSERT_TRUE(sketch.Raise(r, kNoLimit));
      model.ranks[r.index] = r.rank;
      ASSERT_GE(sketch.registers().MostSet(), size);
      if (std::ranges::count(limits, size) + std::ranges::count(limits, size - 1) == 0) continue;
      ExpectSettled(sketch, model);
      EXPECT_EQ(sketch.allocated_bytes() > sizeof(Nibbles), size > limits.back());
    }
  }
}

// Few indexes and few ranks make runs that split and join, at both ends and across a block's edge.
TEST_P(FormsTest, TracksTheSparseSizeInEveryForm) {
  for (const std::size_t size : {100, 700, 2000}) {
    Model model = WithSize(size);
    for (const std::size_t first : {0, 8092, 16184}) std::fill_n(&model.ranks[first], 200, 0);
    Sketch sketch = model.ToSketch();
    for (int step = 0; step < 300; ++step) {
      const std::size_t middle = std::array<std::size_t, 3>{0, 8192, 16383}[step % 3];
      const std::size_t reach = step < 30 ? 100 : 12;
      const std::size_t index = Between(random_, middle - std::min(middle, reach),
                                        std::min<std::size_t>(middle + reach, 16383));
      const Register r = At(index, Between(random_, 1, 3));
      sketch.Raise(r, kNoLimit);
      RegisterList sorted(sketch.registers().List());
      ASSERT_EQ(sketch.sparse_size_bytes(), SparseSize(sorted)) << size;
      model.ranks[index] = std::max(model.ranks[index], r.rank);
    }
    ExpectSettled(sketch, model);
  }
}

TEST_P(FormsTest, AFewHighRanksDoNotMakeAMediumSketchLarge) {
  for (const std::size_t size : {700, 2500}) {
    Model model = WithSize(size);
    Sketch sketch = model.ToSketch();
    for (const Register r : {At(9, 15), At(8, 16), At(9, 29), At(16383, 20), At(0, 15)}) {
      ASSERT_EQ(sketch.Raise(r, kNoLimit), model.Raise(r, kNoLimit));
      ExpectSettled(sketch, model);
      EXPECT_LE(sketch.allocated_bytes(), 3584);
    }
    for (const Register one_too_many : {At(500, 15), At(9, 30)}) {
      Sketch copy = sketch;
      Model model_copy = model;
      ASSERT_EQ(copy.Raise(one_too_many, kNoLimit), model_copy.Raise(one_too_many, kNoLimit));
      ExpectSettled(copy, model_copy);
    }
  }
}

TEST_P(FormsTest, CountsAndMergesListedRegistersOnBothSidesOfTheShortWaysLimit) {
  for (const std::size_t size : {0, 1, 4, 5, 15, 16, 17, 33, 130, 700, 2000}) {
    const Model twice = WithSize(size);
    Model higher = twice;
    for (std::uint8_t& rank : higher.ranks) rank = rank % 2 == 1 ? rank + 1 : rank / 2;
    ExpectUnion({twice, higher, twice});
  }
  for (const std::size_t more : {0, 1}) {
    ExpectUnion({WithSize(ShortUnion::kMostListed - 3), WithSize(3 + more)});
  }
}

TEST_P(FormsTest, CountsAndMergesLargeFormsWithAnyBasesAndExceptions) {
  for (const int most_doublings : {0, 7, 22, 27}) {
    for (const std::size_t count : {2, 8, 9, 16}) {
      std::vector<Model> models = {Visited(random_, 40), Crowded(random_, most_doublings)};
      while (models.size() <= count) {
        models.push_back(Crowded(random_, static_cast<int>(Between(random_, 0, most_doublings))));
        models.back().ranks[77] = static_cast<std::uint8_t>(Between(random_, 14, 39));
      }
      ExpectUnion(models);
    }
  }
}

// The base of the result is then reached by the corrections, and not by the nibbles.
TEST_P(FormsTest, MergesExceptionsAndListedRegistersThatFillTheLastLowRegisters) {
  Model high = Foreign(random_, 20, 30);
  high.ranks[5] = high.ranks[9000] = 17;
  high.ranks[6] = 32;
  Model low = Foreign(random_, 0, 10);
  low.ranks[5] = 33;
  low.ranks[6] = 31;
  Model few;
  few.ranks[9000] = 25;
  ExpectUnion({high, low, few});
  ExpectUnion({few, low, high, high});
}

TEST_P(FormsTest, ListsASmallFormWhoseRegistersCrowdIntoFewBlocks) {
  for (const std::size_t size : {95, 96, 97, 193, 503}) {
    for (const std::size_t first : {0, 2000, 6144, 15'378}) {
      Model model;
      for (std::size_t i = 0; i < size; ++i)
        model.ranks[first + 2 * i] = static_cast<std::uint8_t>(1 + i % 31);
      ExpectSettled(model.ToSketch(), model);
    }
  }
}

}  // namespace
}  // namespace footfall::hll
