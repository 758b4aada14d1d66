#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/random.h"
#include "sketch/fine/token.h"

namespace footfall::fine {

// Finds the distinct tokens of many sorted lists. It takes one range of tokens at a time, a
// *slice*, so that its hash table stays in the processor's cache. That is several times as quick as
// merging the lists.
class Slicer {
 public:
  explicit Slicer(std::vector<std::span<const Token>> lists)
      : rests_(std::move(lists)), pieces_(rests_.size()) {
    std::size_t total = 0;
    for (const std::span<const Token> list : rests_) total += list.size();
    // Each slice costs something for each list, so more lists make for larger slices.
    const std::size_t tokens_per_slice = std::max<std::size_t>(4096, 32 * rests_.size());
    slice_count_ = total / tokens_per_slice + 1;
  }

  // Moves on to the next slice. False if there is none.
  bool Next() {
    if (slices_done_ == slice_count_) return false;
    const bool is_last = ++slices_done_ == slice_count_;
    const Token end = UINT64_MAX / slice_count_ * slices_done_;
    most_distinct_ = 0;
    for (std::size_t i = 0; i < rests_.size(); ++i) {
      const std::span<const Token> rest = rests_[i];
      pieces_[i] = is_last ? rest : std::span(rest.begin(), std::ranges::lower_bound(rest, end));
      rests_[i] = rest.subspan(pieces_[i].size());
      most_distinct_ += pieces_[i].size();
    }
    numbers_.assign(std::bit_ceil(3 * most_distinct_ + 2), 0);
    tokens_.resize(most_distinct_ + 1);
    count_ = 0;
    return true;
  }

  std::size_t most_distinct() const { return most_distinct_; }
  // Those that have been numbered in this slice, by their numbers.
  std::span<const Token> distinct() const { return std::span(tokens_).subspan(1, count_); }

  // Calls `visit(number)` for each token that the list has in this slice. Numbers count from 0.
  template <typename Visitor>
  void Number(std::size_t list, Visitor visit) {
    const std::uint64_t multiplier = multiplier_;
    const std::size_t mask = numbers_.size() - 1;
    const int shift = std::countl_zero(mask);
    std::uint32_t* numbers = numbers_.data();
    Token* tokens = tokens_.data();
    std::uint32_t count = count_;
    for (const Token token : pieces_[list]) {
      // An empty slot leads to this copy, so there is no branch on whether the token is new, which
      // the processor could not predict.
      tokens[0] = token;
      std::size_t slot = token * multiplier >> shift;
      while (tokens[numbers[slot]] != token) slot = (slot + 1) & mask;
      const std::uint32_t is_new = numbers[slot] == 0 ? 1 : 0;
      count += is_new;
      const std::uint32_t number = numbers[slot] | (count & -is_new);
      numbers[slot] = number;
      tokens[number] = token;
      visit(number - 1);
    }
    count_ = count;
  }

  // Numbers every list, and returns distinct().
  std::span<const Token> NumberAll() {
    for (std::size_t list = 0; list < pieces_.size(); ++list) Number(list, [](std::uint32_t) {});
    return distinct();
  }

 private:
  const std::uint64_t multiplier_ = RandomNumber() | 1;  // Since a client can choose tokens.
  std::vector<std::span<const Token>> rests_;
  std::vector<std::span<const Token>> pieces_;
  std::size_t slice_count_ = 0;
  std::size_t slices_done_ = 0;
  std::size_t most_distinct_ = 0;
  std::vector<std::uint32_t> numbers_;  // The hash table, of positions in `tokens_`.
  std::vector<Token> tokens_;
  std::uint32_t count_ = 0;
};

}  // namespace footfall::fine
