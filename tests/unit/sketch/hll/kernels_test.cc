#include "sketch/hll/kernels.h"

#include <algorithm>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "unit/sketch/hll/every_target.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

Ranks RanksOf(const Model& model) { return {model.ranks}; }

// Each kernel against a scalar twin.
class KernelTest : public EveryTarget {
 protected:
  static std::vector<Model> Samples() {
    Random random(1);
    std::vector<Model> samples = {Visited(random, 0),      Visited(random, 500),
                                  Crowded(random, 2),      Crowded(random, 12),
                                  Foreign(random, 0, 63),  Foreign(random, 25, 41),
                                  Foreign(random, 26, 41), Foreign(random, 63, 63)};
    for (const std::size_t lone_lowest : {0, 8191, 16383}) {
      samples.push_back(Foreign(random, 7, 30));
      samples.back().ranks[lone_lowest] = 3;
    }
    for (Model& sample : samples) sample.dense = true;
    return samples;
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, KernelTest, KernelTest::Targets(), KernelTest::NameOf);

TEST_P(KernelTest, SurveysRanks) {
  for (const Model& sample : Samples()) {
    Tally tally;
    for (const std::uint8_t rank : sample.ranks) {
      if (rank == 0) ++tally.zeros;
      if (rank >= 1 && rank <= 39) tally.weight += std::uint64_t{1} << (39 - rank);
      if (rank >= 40) ++tally.inexact;
    }
    const std::uint8_t lowest = std::ranges::min(sample.ranks);

    const Survey survey = SurveyRanks(RanksOf(sample));
    EXPECT_EQ(survey.tally, tally);
    EXPECT_EQ(survey.lowest, lowest);
    EXPECT_EQ(survey.at_lowest, std::ranges::count(sample.ranks, lowest));
  }
}

TEST_P(KernelTest, ListsRanksFromAThreshold) {
  for (const Model& sample : Samples()) {
    for (const std::uint8_t threshold : std::array<std::uint8_t, 3>{1, 15, 78}) {
      std::vector<Register> expected;
      for (std::size_t i = 0; i < kRegisterCount; ++i) {
        if (sample.ranks[i] >= threshold) expected.push_back(At(i, sample.ranks[i]));
      }
      EXPECT_TRUE(ListAtLeast(RanksOf(sample), threshold) == expected);
    }
  }
}

TEST_P(KernelTest, RaisesRanksToNibbles) {
  Random random(2);
  std::vector<Nibbles> blocks(4);
  std::vector<NibbleSource> sources;
  const Ranks start = RanksOf(Foreign(random, 0, 20));
  Ranks expected = start;
  for (Nibbles& block : blocks) {
    const std::size_t base = Between(random, 0, 6);
    sources.push_back({&block, static_cast<std::uint8_t>(base)});
    for (std::uint8_t& byte : block) byte = static_cast<std::uint8_t>(random());
    for (std::size_t i = 0; i < kRegisterCount; ++i) {
      const int nibble = i < 8192 ? block[i] % 16 : block[i - 8192] / 16;
      expected[i] = std::max(expected[i], static_cast<std::uint8_t>(base + nibble));
    }

    Ranks ranks = start;
    RaiseToNibbles(sources, ranks);
    EXPECT_TRUE(ranks == expected) << sources.size() << " sources";
  }
}

TEST_P(KernelTest, KeepsTheHighestNibbles) {
  Random random(3);
  std::vector<Nibbles> blocks(4);
  std::vector<NibbleSource> sources;
  std::array<int, kRegisterCount> expected{};
  for (const std::uint8_t base : std::array<std::uint8_t, 4>{2, 18, 18, 20}) {
    Nibbles& block = blocks[sources.size()];
    for (std::uint8_t& byte : block) byte = static_cast<std::uint8_t>(random());
    sources.push_back({&block, base});

    Nibbles highest{};
    KeepHighestNibbles(sources, highest);
    for (std::uint16_t i = 0; i < 16384; ++i) {
      expected[i] = std::max(expected[i], base + NibbleAt(block, i));
      ASSERT_EQ(base + NibbleAt(highest, i), expected[i]) << i;
    }
  }
}

TEST_P(KernelTest, LowersNibblesUntilOneIsZero) {
  for (const Model& sample : Samples()) {
    const std::uint8_t lowest = std::ranges::min(sample.ranks);
    const auto base = static_cast<std::uint8_t>(std::max(lowest - 5, 0));
    Nibbles before;
    PackNibbles(RanksOf(sample), base, before);
    Nibbles after = before;
    ASSERT_EQ(LowerNibblesToZero(after), lowest - base);
    for (std::uint16_t i = 0; i < 16384; ++i)
      ASSERT_EQ(NibbleAt(after, i), NibbleAt(before, i) - (lowest - base)) << i;
  }
}

TEST_P(KernelTest, SurveysAnyNumberOfNibbles) {
  Random random(4);
  for (const std::size_t size : {0, 15, 64, 1001}) {
    for (const int base : {0, 1, 25, 26, 48}) {
      std::vector<std::uint8_t> bytes(size);
      Tally expected;
      std::uint32_t at_base = 0;
      for (std::uint8_t& byte : bytes) {
        byte = static_cast<std::uint8_t>(random());
        expected.Add(static_cast<std::uint8_t>(base + std::min(byte % 16, 14)));
        expected.Add(static_cast<std::uint8_t>(base + std::min(byte / 16, 14)));
        at_base += (byte % 16 == 0 ? 1 : 0) + (byte / 16 == 0 ? 1 : 0);
      }
      const Survey survey = SurveyNibbles(bytes, static_cast<std::uint8_t>(base));
      EXPECT_EQ(survey.tally, expected) << size << " " << base;
      EXPECT_EQ(survey.at_lowest, at_base) << size << " " << base;
    }
  }
}

TEST_P(KernelTest, PacksNibbles) {
  for (const Model& sample : Samples()) {
    const std::uint8_t base = std::ranges::min(sample.ranks);
    const auto nibble = [&](std::size_t i) { return std::min(sample.ranks[i] - base, 15); };
    Nibbles expected;
    for (std::size_t i = 0; i < 8192; ++i) {
      expected[i] = static_cast<std::uint8_t>(nibble(i) + 16 * nibble(i + 8192));
    }

    Nibbles nibbles{};
    PackNibbles(RanksOf(sample), base, nibbles);
    EXPECT_TRUE(nibbles == expected);
  }
}

TEST_P(KernelTest, PacksAndUnpacksSixBits) {
  for (const Model& sample : Samples()) {
    std::vector<char> bytes(kSixBitSizeBytes);
    const auto body = std::span(bytes).first<kSixBitSizeBytes>();
    PackSixBits(RanksOf(sample), body);
    EXPECT_TRUE(std::ranges::equal(bytes, sample.Bytes().substr(16)));

    Ranks ranks{};
    UnpackSixBits(body, ranks);
    EXPECT_TRUE(ranks == RanksOf(sample));
  }
}

}  // namespace
}  // namespace footfall::hll
