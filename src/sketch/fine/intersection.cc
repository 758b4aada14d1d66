#include "sketch/fine/intersection.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "sketch/fine/kernels.h"

namespace footfall::fine {
namespace {

using Values = std::vector<std::uint16_t>;

// The share of hits in a sample, with its 95% bounds.
struct Share {
  double low = 0;
  double best = 0.5;
  double high = 1;
};

// Two visitors may have the same value by chance, about once in 1,500 registers, and then pass for
// one. With three bits fewer that happens eight times as often, which shows how often it did.
Share EstimateShare(const Comparison& values, double population) {
  constexpr int kIgnoredBits = 3;
  constexpr double kExtraTies = (1 << kIgnoredBits) - 1;
  const Verdicts seen = Compare(values, 0);
  const Verdicts coarse = Compare(values, kIgnoredBits);
  const auto sample = static_cast<double>(seen.hits + seen.misses);
  if (sample == 0) return {};
  const auto by_chance = [](std::size_t seen_count, std::size_t coarse_count) {
    return (static_cast<double>(coarse_count) - static_cast<double>(seen_count)) / kExtraTies;
  };
  const double false_hits = by_chance(seen.hits, coarse.hits);
  const double false_misses = by_chance(seen.misses, coarse.misses);
  const double size = std::max(sample - false_hits - false_misses, 1.0);
  const double share = (static_cast<double>(seen.hits) - false_hits) / size;
  const double best = std::clamp(share, 0.0, 1.0);

  // Wilson's interval, for a sample without replacement: the shares p for which
  // (share - p)^2 <= a p (1 - p) + b, where b is from the Poisson number of chance ties.
  constexpr double kZ2 = hll::kDeviationsFor95 * hll::kDeviationsFor95;
  const double a = kZ2 * std::max(1 - sample / population, 0.0) / size;
  const double ties =
      (1 - best) * (1 - best) * std::abs(false_hits) + best * best * std::abs(false_misses);
  const double b = kZ2 * ties * (1 + 1 / kExtraTies) / (size * size);
  const double middle = (share + a / 2) / (1 + a);
  const double reach = std::sqrt(std::max(middle * middle - (share * share - b) / (1 + a), 0.0));
  return {std::clamp(middle - reach, 0.0, best), best, std::clamp(middle + reach, best, 1.0)};
}

// The two errors are independent.
Cardinality PartOf(const Cardinality& whole, const Comparison& values) {
  const auto size = static_cast<double>(whole.count);
  const Share share = EstimateShare(values, size);
  const auto reach = [&](double other_share, std::uint64_t other_size) {
    return std::hypot(size * (other_share - share.best),
                      share.best * (static_cast<double>(other_size) - size));
  };
  const double part = size * share.best;
  return {RoundCount(part),
          {RoundCount(part - reach(share.low, whole.bounds.low)),
           RoundCount(part + reach(share.high, whole.bounds.high))}};
}

// The lowest and the highest value at each position of some flat sets of registers.
class Extremes {
 public:
  // With no set, both are `own`.
  Extremes(std::span<const Set> sets, const std::uint16_t* own) : lowest_(own), highest_(own) {
    if (sets.empty()) return;
    lowest_ = highest_ = sets.front().registers().data();
    if (sets.size() == 1) return;
    both_ = {sets.front().registers(), sets.front().registers()};
    for (const Set& set : sets.subspan(1)) {
      std::ranges::transform(both_[0], set.registers(), both_[0].begin(),
                             [](std::uint16_t a, std::uint16_t b) { return std::min(a, b); });
      both_[1].Raise(set.registers().bytes());
    }
    lowest_ = both_[0].data();
    highest_ = both_[1].data();
  }

  const std::uint16_t* lowest() const { return lowest_; }
  const std::uint16_t* highest() const { return highest_; }

 private:
  std::vector<Registers> both_;
  const std::uint16_t* lowest_;
  const std::uint16_t* highest_;
};

// Every listed visitor can be looked for, and not only the highest at each position.
Cardinality PartOfList(const Tokens& tokens, std::span<const Set> wanted, const Set& unwanted) {
  const std::size_t padded = (tokens.size() / kValuesPerBlock + 1) * kValuesPerBlock;
  Values own(padded);
  std::ranges::transform(tokens, own.begin(), ValueOf);
  const auto gather = [&](const std::uint16_t* registers) {
    Values values(padded);
    if (registers != nullptr)
      std::ranges::transform(tokens, values.begin(),
                             [&](Token token) { return registers[PositionOf(token)]; });
    return values;
  };
  const Extremes extremes(wanted, nullptr);
  const Values lowest = wanted.empty() ? own : gather(extremes.lowest());
  const Values highest = gather(extremes.highest());
  const Values others = gather(unwanted.is_exact() ? nullptr : unwanted.registers().data());
  return PartOf(Cardinality::Exactly(tokens.size()),
                {own, lowest.data(), highest.data(), others.data()});
}

Cardinality PartOfRegisters(std::vector<Set> wanted, const Set& unwanted) {
  static const Registers nobody{};
  std::ranges::sort(wanted, {}, [](const Set& set) { return set.Count().count; });
  const Set& smallest = wanted.front();
  const bool excludes = unwanted.Count().count > 0;
  if (wanted.size() == 1 && !excludes) return smallest.Count();
  const Extremes extremes(std::span<const Set>(wanted).subspan(1), smallest.registers().data());
  const std::shared_ptr<const Registers> others = excludes ? unwanted.ToRegisters() : nullptr;
  return PartOf(smallest.Count(), {smallest.registers(), extremes.lowest(), extremes.highest(),
                                   excludes ? others->data() : nobody.data()});
}

// Keeps the tokens that the list has, or those that it lacks.
void Sift(Tokens& tokens, const Tokens& list, bool keeps_those_in_list) {
  if (list.size() > 8 * tokens.size()) {
    std::erase_if(tokens,
                  [&](Token token) { return Contains(list, token) != keeps_those_in_list; });
    return;
  }
  // A merge with no branch on the comparisons, which the processor could not predict.
  auto kept = tokens.begin();
  auto next = tokens.begin();
  for (auto listed = list.begin(); next != tokens.end() && listed != list.end();) {
    const Token own = *next;
    const Token other = *listed;
    *kept = own;
    kept += static_cast<int>(keeps_those_in_list ? own == other : own < other);
    next += static_cast<int>(own <= other);
    listed += static_cast<int>(own >= other);
  }
  tokens.erase(kept, keeps_those_in_list ? tokens.end() : next);
}

}  // namespace

Cardinality CountIntersection(std::span<const Set> wanted, const Set& unwanted) {
  std::vector<Set> lists;
  std::vector<Set> estimated;
  for (const Set& set : wanted) (set.is_exact() ? lists : estimated).push_back(set.Flatten());
  const Set excluded = unwanted.Flatten();
  if (lists.empty()) return PartOfRegisters(std::move(estimated), excluded);

  std::ranges::sort(lists, {}, [](const Set& set) { return set.tokens().size(); });
  Tokens candidates = lists.front().tokens();
  for (const Set& list : std::span(lists).subspan(1)) Sift(candidates, list.tokens(), true);
  if (excluded.is_exact()) Sift(candidates, excluded.tokens(), false);
  if (candidates.empty() || (estimated.empty() && excluded.is_exact()))
    return Cardinality::Exactly(candidates.size());
  return PartOfList(candidates, estimated, excluded);
}

}  // namespace footfall::fine
