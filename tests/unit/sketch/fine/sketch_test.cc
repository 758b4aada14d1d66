#include "sketch/fine/sketch.h"

#include <algorithm>
#include <set>
#include <string>

#include <gtest/gtest.h>

#include "unit/sketch/fine/trials.h"

namespace footfall::fine {
namespace {

// The same for all sketches of the same visitors.
std::string CanonicalBytes(const Sketch& sketch) {
  Set set;
  set.Add(sketch);
  return set.ToSketch().Encode();
}

Sketch Merged(Sketch a, const Sketch& b) {
  a.Merge(b);
  return a;
}

// That many ids from `first` on.
Sketch SketchOfIds(std::size_t first, std::size_t count) {
  Sketch sketch;
  for (std::size_t id = first; id < first + count; ++id) sketch.Add(TokenOf(std::to_string(id)));
  return sketch;
}

TEST(FineSketchTest, ATokenIsTheSameInEveryRelease) {
  EXPECT_EQ(TokenOf("ann"), 0xa81707080c943152U);
  EXPECT_EQ(MakeToken(0xffc0'0000'0000'8005, 7), 0x0017'0bfc'0000'0007);
}

TEST(FineSketchTest, EveryFormFoldsToRedissRegisters) {
  Sketch sketch;
  hll::Ranks ranks{};
  for (std::size_t count = 1, next_check = 1; count <= 70'000; ++count) {
    const std::string id = "visitor" + std::to_string(count);
    const hll::Register r = hll::Hash(id);
    ASSERT_EQ(Fold(TokenOf(id)), r);
    ranks[r.index] = std::max(ranks[r.index], r.rank);
    sketch.Add(TokenOf(id));
    ASSERT_EQ(sketch.is_exact(), count <= kMaxListed);
    ASSERT_FALSE(sketch.Add(TokenOf(id)));
    if (count != next_check && count != kMaxListed && count != kMaxListed + 1) continue;
    next_check += count == next_check ? count / 2 + 1 : 0;
    ASSERT_EQ(sketch.Fold(), ranks) << count;
  }
}

TEST(FineSketchTest, EvenTheHighestRanksFold) {
  for (int bit = 0; bit < 64; ++bit) {
    const std::uint64_t hash = std::uint64_t{1} << bit;
    EXPECT_EQ(Fold(MakeToken(hash, 0)), hll::RegisterOfHash(hash));
    EXPECT_TRUE(IsSound(MakeToken(hash, 0)));
  }
}

TEST(FineSketchTest, MergingIsCommutativeAssociativeAndIdempotentAcrossForms) {
  std::mt19937_64 random(1);
  std::vector<Sketch> sketches;
  const std::pair<std::size_t, std::size_t> ranges[] = {
      {0, 0},    {5, 1},       {0, 15},     {10, 40},    {16'000, 700},
      {0, 8192}, {8192, 8192}, {0, 16'384}, {0, 16'385}, {9000, 21'000}};
  sketches.reserve(std::size(ranges));
  for (const auto& [first, count] : ranges) sketches.push_back(SketchOfIds(first, count));
  for (int round = 0; round < 60; ++round) {
    const auto any = [&] { return sketches[random() % sketches.size()]; };
    const Sketch a = any();
    const Sketch b = any();
    const Sketch c = any();
    const std::string both = CanonicalBytes(Merged(a, b));
    ASSERT_EQ(CanonicalBytes(Merged(b, a)), both);
    ASSERT_EQ(CanonicalBytes(Merged(Merged(a, b), b)), both);
    ASSERT_EQ(CanonicalBytes(Merged(a, a)), CanonicalBytes(a));
    ASSERT_EQ(CanonicalBytes(Merged(Merged(a, b), c)), CanonicalBytes(Merged(a, Merged(b, c))));

    Sketch appended;
    ASSERT_TRUE(appended.Append(a.Encode() + b.Encode()));
    ASSERT_EQ(CanonicalBytes(appended), both);
  }
  EXPECT_EQ(CanonicalBytes(Merged(SketchOfIds(0, 9000), SketchOfIds(8000, 9000))),
            CanonicalBytes(SketchOfIds(0, 17'000)));
}

TEST(FineSketchTest, ACopyIsNotChangedByLaterVisitors) {
  for (const std::size_t size : {100, 17'000}) {
    Sketch sketch = SketchOfIds(0, size);
    Set set;
    set.Add(sketch);
    const Cardinality before = set.Flatten().Count();
    sketch.Merge(SketchOfIds(size, 2000));
    EXPECT_EQ(set.Flatten().Count(), before);
  }
}

TEST(FineSketchTest, DamageIsRememberedThroughItsBytes) {
  const std::string sound = SketchOfIds(0, 3).Encode();
  for (const std::string& bytes : {sound.substr(0, sound.size() - 1), sound + "R", sound + "?",
                                   std::string("L\1\0\0\0", 5) + std::string(8, '\0')}) {
    Sketch sketch;
    EXPECT_FALSE(sketch.Append(bytes));
    EXPECT_TRUE(sketch.is_damaged());
    EXPECT_FALSE(Sketch().Append(sketch.Encode()));
  }
}

TEST(FineSetTest, ListsAnswerExactlyHoweverLargeTheirUnion) {
  std::mt19937_64 random(2);
  std::vector<Token> people(40'000);
  for (Token& token : people) token = RandomToken(random);
  std::vector<std::set<Token>> exact(5);
  std::vector<Set> sets(exact.size());
  for (std::size_t step = 0; step < sets.size(); ++step) {
    for (int day = 0; day < 3; ++day) {
      Sketch sketch;
      for (auto left = random() % 12'000; left > 0; --left)
        sketch.Add(*exact[step].insert(people[random() % people.size()]).first);
      sets[step].Add(sketch);
    }
  }

  const std::vector<Cohort> cohorts =
      FollowCohorts(std::span(sets).subspan(1), std::span(sets).first(sets.size() - 1));
  std::set<Token> seen;
  Set history;
  for (std::size_t step = 1; step < sets.size(); ++step) {
    seen.insert(exact[step - 1].begin(), exact[step - 1].end());
    history.Add(sets[step - 1]);
    EXPECT_EQ(history.Count(), Cardinality::Exactly(seen.size()));
    for (std::size_t later = step; later < sets.size(); ++later) {
      const auto truth = Cardinality::Exactly(std::ranges::count_if(exact[step], [&](Token token) {
        return !seen.contains(token) && exact[later].contains(token);
      }));
      const Cohort& cohort = cohorts[step - 1];
      EXPECT_EQ(later == step ? cohort.size : cohort.returning[later - step - 1], truth);
      EXPECT_EQ(CountIntersection({{sets[step], sets[later]}}, history), truth);
    }
  }
  EXPECT_GT(seen.size(), kMaxListed);
}

TEST(FineSetTest, OnlyTheCellsThatReadRegistersAreEstimates) {
  std::vector<Set> days(3);
  days[0].Add(SketchOfIds(0, 3000));
  days[1].Add(SketchOfIds(1000, 17'000));
  days[2].Add(SketchOfIds(2500, 1000));
  const std::vector<Cohort> cohorts = FollowCohorts(days, {});
  EXPECT_EQ(cohorts[0].returning[1], Cardinality::Exactly(500));
  EXPECT_EQ(cohorts[2].size, Cardinality::Exactly(1000));
  EXPECT_EQ(cohorts[1].size, days[1].Count());
  EXPECT_FALSE(cohorts[0].returning[0].is_exact);
  EXPECT_NEAR(static_cast<double>(cohorts[0].returning[0].count), 2000, 40);
}

TEST(FineSetTest, TokensThatAreNotSpreadEvenlyAreStillFound) {
  Sketch sketch;
  for (std::uint32_t i = 0; i < 9000; ++i) ASSERT_TRUE(sketch.Add(MakeToken(i % 2, i * 7919)));
  for (std::uint32_t i = 0; i < 9000; ++i) ASSERT_FALSE(sketch.Add(MakeToken(i % 2, i * 7919)));
  Set set;
  set.Add(sketch);
  set.Add(sketch);
  EXPECT_EQ(set.Count(), Cardinality::Exactly(9000));
}

}  // namespace
}  // namespace footfall::fine
