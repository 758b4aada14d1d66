#include "sketch/hll/large_form.h"

#include <algorithm>

namespace footfall::hll {

LargeForm::LargeForm(const Ranks& ranks, const Survey& survey)
    : nibbles_(std::make_unique_for_overwrite<Nibbles>()) {
  Assign(ranks, survey);
}

LargeForm::LargeForm(std::unique_ptr<Nibbles> nibbles, std::uint8_t base)
    : nibbles_(std::move(nibbles)) {
  const auto lowest = static_cast<std::uint8_t>(base + LowerNibblesToZero(*nibbles_));
  survey_ = SurveyNibbles(*nibbles_, lowest);
}

LargeForm::LargeForm(const LargeForm& other)
    : nibbles_(std::make_unique<Nibbles>(*other.nibbles_)),
      survey_(other.survey_),
      exceptions_(other.exceptions_) {}

void LargeForm::Set(std::uint8_t old_rank, Register r) {
  const std::uint32_t at_base = survey_.at_lowest - (old_rank == base() ? 1 : 0);
  if (at_base == 0) return SetAndRebase(r);

  const int nibble = std::min<int>(r.rank - base(), kMaxNibble);
  const int old_nibble = NibbleAt(*nibbles_, r.index);
  if (nibble == kMaxNibble) {
    const auto place = std::ranges::lower_bound(exceptions_, r.index, {}, &Register::index);
    if (old_nibble == kMaxNibble) {
      *place = r;
    } else {
      exceptions_.insert(place, r);
    }
  }
  SetNibbleAt(*nibbles_, r.index, nibble);
  survey_.at_lowest = at_base;
  survey_.tally.Remove(old_rank);
  survey_.tally.Add(r.rank);
}

std::uint8_t LargeForm::ExceptionAt(std::uint16_t index) const {
  return std::ranges::lower_bound(exceptions_, index, {}, &Register::index)->rank;
}

void LargeForm::Assign(const Ranks& ranks, const Survey& survey) {
  exceptions_ = ListAtLeast(ranks, static_cast<std::uint8_t>(survey.lowest + kMaxNibble));
  PackNibbles(ranks, survey.lowest, *nibbles_);
  survey_ = survey;
}

// The last register leaves the base: this happens about once each time the count doubles. Not
// inlined, so that Set does without the large frame.
[[gnu::noinline]] void LargeForm::SetAndRebase(Register r) {
  Ranks ranks{};
  RaiseToNibbles(std::array{nibbles()}, ranks);
  for (const Register exception : exceptions_) ranks[exception.index] = exception.rank;
  ranks[r.index] = r.rank;
  Assign(ranks, SurveyRanks(ranks));
}

}  // namespace footfall::hll
