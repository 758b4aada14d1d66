// Random sets of known sizes, for the tests and for the benchmark of accuracy.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "sketch/fine/cohorts.h"
#include "sketch/fine/intersection.h"

namespace footfall::fine {

inline Token RandomToken(std::mt19937_64& random) {
  const std::uint64_t hash = random();
  return MakeToken(hash, static_cast<std::uint32_t>(hash * hll::kMurmurMultiplier >> 32));
}

// How many visitors are in just those of the sets A, B and C.
struct Venn {
  std::uint64_t a, b, ab, c, ac, bc, abc;
};

class Score {
 public:
  void Add(const Cardinality& answer, std::uint64_t truth) {
    ++trials_;
    held_ += answer.bounds.low <= truth && truth <= answer.bounds.high ? 1 : 0;
    exact_ += answer.is_exact ? 1 : 0;
    truth_ = static_cast<double>(truth);
    squares_ += std::pow(static_cast<double>(answer.count) - truth_, 2);
  }

  double truth() const { return truth_; }
  double coverage() const { return held_ / trials_; }
  double share_called_exact() const { return exact_ / trials_; }
  double relative_error() const { return std::sqrt(squares_ / trials_) / truth_; }

 private:
  double trials_ = 0;
  double held_ = 0;
  double exact_ = 0;
  double truth_ = 0;
  double squares_ = 0;
};

inline std::array<Set, 3> RandomSets(const Venn& venn, std::mt19937_64& random) {
  const std::array regions = {venn.a, venn.b, venn.ab, venn.c, venn.ac, venn.bc, venn.abc};
  std::array<Set, 3> sets;
  for (std::size_t members = 1; members <= regions.size(); ++members) {
    Sketch region;
    if (const std::uint64_t size = regions[members - 1]; size > kMaxListed) {
      auto registers = std::make_shared<Registers>();
      for (std::uint64_t i = 0; i < size; ++i) registers->Raise(RandomToken(random));
      region = Sketch(std::move(registers));
    } else {
      std::vector<Token> tokens(size);
      for (Token& token : tokens) token = RandomToken(random);
      SortAndDeduplicate(tokens);
      region = Sketch(tokens);
    }
    for (std::size_t set = 0; set < sets.size(); ++set) {
      if ((members >> set) % 2 == 1) sets[set].Add(region);
    }
  }
  // As a day would hold it.
  for (Set& set : sets) {
    Set stored;
    stored.Add(set.ToSketch());
    set = stored.Flatten();
  }
  return sets;
}

// A, B and C are three days in a row, or the three steps of a funnel.
inline std::map<std::string, Score> RunTrials(const Venn& venn, int trials, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::map<std::string, Score> scores;
  for (int trial = 0; trial < trials; ++trial) {
    const std::array<Set, 3> sets = RandomSets(venn, random);
    const auto& [a, b, c] = sets;
    scores["count"].Add(a.Count(), venn.a + venn.ab + venn.ac + venn.abc);
    scores["new"].Add(CountIntersection({{b}}, a), venn.b + venn.bc);
    scores["cohort"].Add(FollowCohorts({{a, b}}, {})[0].returning[0], venn.ab + venn.abc);
    scores["new cohort"].Add(FollowCohorts({{b, c}}, {{a, b}})[0].returning[0], venn.bc);
    scores["funnel"].Add(CountIntersection(sets), venn.abc);
  }
  return scores;
}

}  // namespace footfall::fine
