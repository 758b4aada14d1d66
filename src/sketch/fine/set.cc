#include "sketch/fine/set.h"

#include <utility>

#include "sketch/fine/slicer.h"

namespace footfall::fine {
namespace {

using Lists = std::vector<std::span<const Token>>;

Lists SpansOf(const std::vector<std::shared_ptr<const Tokens>>& lists) {
  Lists spans(lists.size());
  std::ranges::transform(lists, spans.begin(), [](const auto& list) { return std::span(*list); });
  return spans;
}

}  // namespace

void Set::Add(const Sketch& sketch) {
  const bool was_empty = lists_.empty() && registers_.empty();
  if (sketch.list_ != nullptr) lists_.push_back(sketch.list_);
  if (sketch.registers_ != nullptr) registers_.push_back(sketch.registers_);
  if (!sketch.recent_.empty()) Add(sketch.SortedRecent());
  count_.reset();
  if (was_empty && sketch.is_exact())
    count_ = Cardinality::Exactly(sketch.listed_.size() + sketch.recent_.size());
}

void Set::Add(const Set& other) {
  lists_.insert(lists_.end(), other.lists_.begin(), other.lists_.end());
  registers_.insert(registers_.end(), other.registers_.begin(), other.registers_.end());
  count_.reset();
}

void Set::Add(Tokens tokens) {
  lists_.push_back(std::make_shared<const Tokens>(std::move(tokens)));
  count_.reset();
}

Cardinality Set::Count() const {
  if (count_) return *count_;
  if (!is_exact()) return ToRegisters()->Estimate();
  if (lists_.size() == 1) return Cardinality::Exactly(tokens().size());
  std::uint64_t count = 0;
  for (Slicer slicer(SpansOf(lists_)); slicer.Next();) count += slicer.NumberAll().size();
  return Cardinality::Exactly(count);
}

Set Set::Flatten() const {
  Set flat;
  if (lists_.size() + registers_.size() == 1) {
    flat = *this;
  } else if (is_exact()) {
    Tokens all;
    std::vector<Token> slice;
    for (Slicer slicer(SpansOf(lists_)); slicer.Next();) {
      const std::span<const Token> distinct = slicer.NumberAll();
      slice.assign(distinct.begin(), distinct.end());
      SortAndDeduplicate(slice);
      all.insert(all.end(), slice.begin(), slice.end());
    }
    flat.Add(std::move(all));
  } else {
    flat.registers_.push_back(ToRegisters());
  }
  flat.count_ = flat.Count();
  return flat;
}

std::shared_ptr<const Registers> Set::ToRegisters() const {
  if (lists_.empty() && registers_.size() == 1) return registers_.front();
  auto all = std::make_unique<Registers>();
  for (const auto& registers : registers_) all->Raise(registers->bytes());
  for (const auto& list : lists_) all->Raise(*list);
  return all;
}

Sketch Set::ToSketch() const {
  return is_exact() ? Sketch(Flatten().tokens()) : Sketch(ToRegisters());
}

void Set::ForEachSlice(std::span<const Set> sets,
                       absl::FunctionRef<void(std::span<const Bitmap>)> visit) {
  Set all;
  for (const Set& set : sets) all.Add(set);
  std::vector<std::uint64_t> bits;
  std::vector<Bitmap> bitmaps(sets.size());
  for (Slicer slicer(SpansOf(all.lists_)); slicer.Next();) {
    const std::size_t most_words = slicer.most_distinct() / 64 + 1;
    bits.assign(sets.size() * most_words, 0);
    for (std::size_t set = 0, list = 0; set < sets.size(); ++set) {
      std::uint64_t* words = &bits[set * most_words];
      for (const std::size_t end = list + sets[set].lists_.size(); list < end; ++list) {
        slicer.Number(list, [words](std::uint32_t number) {
          words[number / 64] |= std::uint64_t{1} << number % 64;
        });
      }
    }
    for (std::size_t set = 0; set < sets.size(); ++set)
      bitmaps[set] = std::span(bits).subspan(set * most_words, slicer.distinct().size() / 64 + 1);
    visit(bitmaps);
  }
}

}  // namespace footfall::fine
