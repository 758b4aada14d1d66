#include "sketch/hll/short_union.h"

#include <algorithm>
#include <span>

#include "sketch/hll/scatter.h"

namespace footfall::hll {
namespace {

// Returns the base of the result.
std::uint8_t CombineNibbles(std::span<NibbleSource> sources, Nibbles& highest) {
  if (!std::ranges::is_sorted(sources, {}, &NibbleSource::base))
    std::ranges::sort(sources, {}, &NibbleSource::base);
  while (sources.size() > kSourcesAtOnce) {
    KeepHighestNibbles(sources.first(kSourcesAtOnce), highest);
    sources = sources.subspan(kSourcesAtOnce - 1);
    sources.front().nibbles = &highest;
  }
  KeepHighestNibbles(sources, highest);
  return sources.back().base;
}

}  // namespace

void ShortUnion::Add(const LargeForm& large) {
  for (const Register exception : large.exceptions()) list_.push_back(exception);
  sources_.push_back(large.nibbles());
}

std::optional<Tally> ShortUnion::ToTally() {
  Tally tally{.zeros = kRegisterCount};
  Ranks tallied;  // Only for the registers in the list.
  if (sources_.empty()) {
    Scatter(list_, [&](std::size_t index, unsigned /*rank*/) { tallied[index] = 0; });
  } else {
    alignas(64) Nibbles highest;
    const std::uint8_t base = CombineNibbles(sources_, highest);
    tally = SurveyNibbles(highest, base).tally;
    for (std::size_t i = 0; i < list_.size(); ++i) {
      const Register r = list_[i];
      tallied[r.index] =
          static_cast<std::uint8_t>(base + std::min(NibbleAt(highest, r.index), kMaxWeighedNibble));
    }
  }

  // Sums of their own, which the stores cannot alias.
  std::uint64_t weight = tally.weight;
  std::uint32_t filled = 0;
  unsigned highest_rank = 0;
  Scatter(list_, [&](std::size_t index, unsigned offered) {
    const unsigned old_rank = tallied[index];
    const unsigned rank = std::max(old_rank, offered);
    tallied[index] = static_cast<std::uint8_t>(rank);
    weight += kRankWeights[rank] - kRankWeights[old_rank];
    filled += old_rank == 0 ? 1 : 0;
    highest_rank = std::max(highest_rank, rank);
  });
  if (highest_rank > Tally::kMaxExactRank) return std::nullopt;
  return Tally{weight, tally.zeros - filled, tally.inexact};
}

std::unique_ptr<LargeForm> ShortUnion::ToLargeForm() {
  if (sources_.empty()) return nullptr;
  auto nibbles = std::make_unique_for_overwrite<Nibbles>();
  const std::uint8_t base = CombineNibbles(sources_, *nibbles);

  // Only an exception can have left the highest nibble. It gets its rank back below.
  for (std::size_t i = 0; i < list_.size(); ++i) {
    const Register r = list_[i];
    if (NibbleAt(*nibbles, r.index) == kMaxNibble)
      SetNibbleAt(*nibbles, r.index, kMaxWeighedNibble);
  }
  auto large = std::make_unique<LargeForm>(std::move(nibbles), base);
  for (std::size_t i = 0; i < list_.size(); ++i) {
    const Register r = list_[i];
    if (const std::uint8_t rank = large->RankAt(r.index); rank < r.rank) large->Set(rank, r);
  }
  return large;
}

}  // namespace footfall::hll
