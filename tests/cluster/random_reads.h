#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "support/reply.h"

namespace footfall::test {

// Series of many hash tags, at both precisions, and reads of several of them at once. Two servers
// that take the same commands hold the same data, even if not in the same minute.
class RandomReads {
 public:
  explicit RandomReads(unsigned seed);

  // They keep every day.
  std::vector<Words> FirstPolicies() const;
  // These then lose some days, and roll others up.
  static std::vector<Words> ShorterPolicies();

  // With rows, hours and minutes, and a few without.
  std::vector<Words> Visits(int count);
  // Days with more visitors than a list or a sparse sketch holds, and keys that are no sketches.
  std::vector<Words> CrowdsAndDamage() const;

  Words Next();

 private:
  int Below(int limit) { return static_cast<int>(random_() % limit); }
  std::string OneOf(std::initializer_list<const char*> words);
  std::string SomeKind();
  std::string SeriesOf(const std::string& kind);
  std::string DaysAgo(int days) const;
  std::string SomePeriod();
  void MaybeAddFilter(Words& words);

  std::mt19937 random_;
  std::int64_t now_seconds_;
  int zone_hours_;  // East of UTC. It is about noon there, so no day ends during a test.
};

}  // namespace footfall::test
