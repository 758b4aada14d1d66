#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/redis_bytes.h"
#include "sketch/hll/sketch.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

using Sources = std::vector<const Sketch*>;

// Low ranks close together, so that merging joins runs as well as cutting them.
Model Clustered(Random& random, std::size_t registers) {
  Model model;
  for (std::size_t i = 0; i < registers; ++i) {
    model.Raise(At(Between(random, 2030, 2070), Between(random, 1, 2)), kNoLimit);
  }
  return model;
}

TEST(MergeTest, UnionsOfAnyMixOfFormsMatchTheModel) {
  Random random(1);
  std::vector<Model> models = {Foreign(random, 0, 22), Foreign(random, 2, 45)};
  for (const std::size_t visitors : {0, 3, 80, 900, 2500, 6000})
    models.push_back(Visited(random, visitors));
  for (const int doublings : {-3, 0, 2, 5, 6, 9, 25}) models.push_back(Crowded(random, doublings));
  std::vector<Sketch> sketches(models.size());
  std::ranges::transform(models, sketches.begin(), &Model::ToSketch);

  for (int round = 0; round < 40; ++round) {
    Sources sources;
    std::vector<const Model*> model_sources;
    for (std::size_t left = Between(random, 0, round % 4 == 0 ? 30 : 3); left > 0; --left) {
      const std::size_t pick = Between(random, 0, models.size() - 1);
      sources.push_back(&sketches[pick]);
      model_sources.push_back(&models[pick]);
    }
    Model all;
    all.Merge(model_sources, kNoLimit);
    ASSERT_EQ(CountUnion(sources), all.Estimate());

    Model model = models[round % models.size()];
    Sketch sketch = model.ToSketch();
    model.Merge({&all}, kNoLimit);
    sketch.Merge(sources, kNoLimit);
    ASSERT_TRUE(Agree(sketch, model)) << round;
  }
}

TEST(MergeTest, TheUnionOfAnyTwoLargeFormsMatchesTheModel) {
  Random random(7);
  std::vector<Model> models = {Foreign(random, 0, 22), Foreign(random, 2, 45),
                               Visited(random, 6000)};
  for (const int doublings : {-1, 0, 3, 5, 9, 20, 27}) models.push_back(Crowded(random, doublings));
  for (const Model& a : models) {
    const Sketch sketch_of_a = a.ToSketch();
    for (const Model& b : models) {
      const Sketch sketch_of_b = b.ToSketch();
      Model both = a;
      std::ranges::transform(a.ranks, b.ranks, both.ranks.begin(),
                             [](auto x, auto y) { return std::max(x, y); });
      ASSERT_EQ(CountUnion(Sources{&sketch_of_a, &sketch_of_b}), both.Estimate());
    }
  }
}

TEST(MergeTest, TurnsDenseByTheStepsAndNotByTheFinalSize) {
  Random random(2);
  int dense_though_it_fits = 0;
  int sparse_though_over = 0;
  for (int round = 0; round < 60; ++round) {
    const Model target = Clustered(random, Between(random, 0, 40));
    const Model source = Clustered(random, Between(random, 0, 40));
    const Sketch source_sketch = source.ToSketch();
    Model unlimited = target;
    unlimited.Merge({&source}, kNoLimit);
    const std::size_t size = unlimited.Bytes().size();

    for (const std::size_t limit : {size - 1, size, size + 1, size + 3, 2 * size}) {
      Model model = target;
      Sketch sketch = target.ToSketch();
      model.Merge({&source}, limit);
      sketch.Merge(Sources{&source_sketch}, limit);
      ASSERT_EQ(Encode(sketch), model.Bytes()) << "round " << round << ", limit " << limit;
      dense_though_it_fits += model.dense && size <= limit ? 1 : 0;
      sparse_though_over += !model.dense && size > limit ? 1 : 0;
    }
  }
  EXPECT_GT(dense_though_it_fits, 0);
  EXPECT_GT(sparse_though_over, 0);
}

TEST(MergeTest, ADenseSourceMakesTheResultDenseEvenIfItIsEmpty) {
  const Sketch source = Model{.dense = true}.ToSketch();
  Sketch sketch;
  sketch.Merge(Sources{&source}, kDefaultLimit);
  EXPECT_TRUE(Agree(sketch, Model{.dense = true}));
}

TEST(MergeTest, WithNothingOrItselfOnlyMakesTheCountStale) {
  Random random(3);
  for (Model model : {Visited(random, 2), Visited(random, 500), Crowded(random, 4)}) {
    model.unused = "abc";
    model.Count();
    Sketch alone = model.ToSketch();
    Sketch doubled = model.ToSketch();
    model.stale = true;

    alone.Merge({}, 0);
    doubled.Merge(Sources{&doubled, &doubled}, kDefaultLimit);

    EXPECT_TRUE(Agree(alone, model));
    EXPECT_TRUE(Agree(doubled, model));
  }
}

TEST(MergeTest, AUnionOfNothingCountsZero) { EXPECT_EQ(CountUnion({}), 0); }

TEST(MergeTest, LongRunsTurnDenseAtTheSameLimitAsWhenRaisedOneByOne) {
  Random random(4);
  const auto with_runs = [&] {
    Model model;
    for (int run = 0; run < 12; ++run) {
      const std::size_t length = Between(random, 1, run % 2 == 0 ? 150 : 6);
      // Runs gather at both ends of the registers.
      const std::size_t offset = run < 2 ? 0 : Between(random, 0, 300);
      const std::size_t first = run % 4 < 2 ? offset : kRegisterCount - length - offset;
      std::fill_n(model.ranks.begin() + first, length, Between(random, 0, 3));
    }
    return model.ToSketch();
  };
  int turned_dense = 0;
  for (int round = 0; round < 40; ++round) {
    const Sketch target = with_runs();
    const Sketch source = with_runs();
    Sketch unlimited = target;
    unlimited.Merge(Sources{&source}, kNoLimit);
    const std::size_t size = std::max(EncodedSize(unlimited), EncodedSize(target));
    for (std::size_t limit = size - 2; limit < size + 6; ++limit) {
      Sketch merged = target;
      merged.Merge(Sources{&source}, limit);
      Sketch raised = target;
      for (const Register r : source.registers().List()) raised.Raise(r, limit);
      ASSERT_EQ(Encode(merged), Encode(raised)) << "round " << round << ", limit " << limit;
      turned_dense += merged.dense() && limit >= size ? 1 : 0;
    }
  }
  EXPECT_GT(turned_dense, 0);
}

}  // namespace
}  // namespace footfall::hll
