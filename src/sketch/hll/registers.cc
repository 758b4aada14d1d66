#include "sketch/hll/registers.h"

#include <algorithm>
#include <memory>

#include "sketch/hll/estimator.h"

namespace footfall::hll {
namespace {

template <typename Form>
bool Holds(std::span<const Register> sorted) {
  return sorted.size() <= Form::kMaxSize &&
         std::ranges::all_of(sorted, [](Register r) { return r.rank <= Form::kRankLimit; });
}

// In a sorted form, the zeros reach to the items on either side.
template <typename Form>
Neighbours ZerosBetweenItems(const Form& form, std::uint16_t index, Slot slot) {
  const std::size_t next = slot.position + (slot.rank != 0 ? 1 : 0);
  const std::size_t begin = slot.position > 0 ? form[slot.position - 1].index + 1 : 0;
  const std::size_t end = next < form.size() ? form[next].index : kRegisterCount;
  return {index - begin, end - index - 1};
}

}  // namespace

Registers::Registers(const Ranks& ranks) {
  const Survey survey = SurveyRanks(ranks);
  if (kRegisterCount - survey.tally.zeros <= SmallForm::kMaxSize) {
    *this = Registers(ListAtLeast(ranks, 1));
  } else {
    Adopt(std::make_unique<LargeForm>(ranks, survey));
  }
}

Registers::Registers(std::span<const Register> sorted) {
  if (Holds<TinyForm>(sorted)) {
    for (const Register r : sorted) storage_.tiny.Set({0, storage_.tiny.size()}, r);
  } else if (Holds<SmallForm>(sorted)) {
    Adopt(SmallForm::Create(sorted));
  } else {
    Ranks ranks{};
    for (const Register r : sorted) ranks[r.index] = r.rank;
    Adopt(std::make_unique<LargeForm>(ranks, SurveyRanks(ranks)));
  }
}

Registers::Registers(const Registers& other) : storage_(other.storage_), form_(other.form_) {
  if (form_ == Form::kSmall) storage_.small = other.storage_.small->Clone().release();
  if (form_ == Form::kLarge) storage_.large = new LargeForm(*other.storage_.large);
}

Registers::~Registers() {
  if (form_ == Form::kSmall) delete storage_.small;
  if (form_ == Form::kLarge) delete storage_.large;
}

void Registers::Adopt(std::unique_ptr<SmallForm> small) {
  const Registers replaced = std::move(*this);
  storage_.small = small.release();
  form_ = Form::kSmall;
}

void Registers::Adopt(std::unique_ptr<LargeForm> large) {
  const Registers replaced = std::move(*this);
  storage_.large = large.release();
  form_ = Form::kLarge;
}

// No branch depends on a rank, so that the registers' cache misses overlap.
std::size_t Registers::KeepUncovered(std::span<Register> registers) const {
  std::size_t kept = 0;
  const auto sift = [&](auto rank_at) {
    for (const Register r : registers) {
      registers[kept] = r;
      kept += r.rank > rank_at(r.index) ? 1 : 0;
    }
  };
  if (form_ == Form::kLarge) {
    sift([large = storage_.large](std::uint16_t index) { return large->RankAt(index); });
  } else {
    sift([this](std::uint16_t index) { return Find(index).rank; });
  }
  return kept;
}

void Registers::Set(Slot slot, Register r) {
  if (form_ == Form::kLarge) {
    storage_.large->Set(slot.rank, r);
  } else if (form_ == Form::kSmall && storage_.small->CanSet(slot, r)) {
    if (slot.rank == 0 && storage_.small->full()) {
      Adopt(storage_.small->CopyWithRoomFor(storage_.small->size() + 1));
    }
    storage_.small->Set(slot, r);
  } else if (form_ == Form::kTiny && storage_.tiny.CanSet(slot, r)) {
    storage_.tiny.Set(slot, r);
  } else {
    Outgrow(slot, r);
  }
}

[[gnu::noinline]] void Registers::Outgrow(Slot slot, Register r) {
  std::vector<Register> sorted = List();
  if (slot.rank == 0) {
    sorted.insert(sorted.begin() + static_cast<std::ptrdiff_t>(slot.position), r);
  } else {
    sorted[slot.position] = r;
  }
  *this = Registers(sorted);
}

Neighbours Registers::ZerosAround(std::uint16_t index, Slot slot, std::size_t enough) const {
  if (form_ == Form::kSmall) return ZerosBetweenItems(*storage_.small, index, slot);
  if (form_ == Form::kTiny) return ZerosBetweenItems(storage_.tiny, index, slot);
  return EqualsAround({index, 0}, enough);
}

Neighbours Registers::EqualsAround(Register r, std::size_t enough) const {
  const auto equal_at = [&](std::size_t index) {  // An index below zero has wrapped round.
    return index < kRegisterCount && Find(static_cast<std::uint16_t>(index)).rank == r.rank;
  };
  Neighbours equal;
  while (equal.before < enough && equal_at(r.index - equal.before - 1)) ++equal.before;
  while (equal.after < enough && equal_at(r.index + equal.after + 1)) ++equal.after;
  return equal;
}

std::vector<Register> Registers::List() const {
  if (form_ == Form::kLarge) return ListAtLeast(Union(*this).ranks(), 1);
  return form_ == Form::kSmall ? storage_.small->List() : storage_.tiny.List();
}

Tally Registers::CurrentTally() const {
  if (form_ == Form::kLarge) return storage_.large->tally();
  return form_ == Form::kSmall ? storage_.small->ComputeTally() : storage_.tiny.ComputeTally();
}

bool Registers::IsSameAs(const Registers& other) const {
  if (form_ == Form::kLarge && other.form_ == Form::kLarge)
    return CurrentTally() == other.CurrentTally();
  if (form_ == Form::kSmall && other.form_ == Form::kSmall)
    return *storage_.small == *other.storage_.small;
  return List() == other.List();
}

std::uint64_t Registers::Estimate() const {
  if (const auto count = EstimateFromTally(CurrentTally())) return *count;
  return Union(*this).Estimate();
}

// One visitor in 2^39 gives an inexact rank.
bool Registers::AreHighRanksGenuine() const {
  constexpr std::uint32_t kMostInexactRanks = 256;
  return CurrentTally().inexact <= kMostInexactRanks &&
         std::ranges::max(Union(*this).ranks()) <= kMaxHashedRank;
}

std::optional<std::uint64_t> Registers::EstimateWith(const Registers& other) const {
  if (form_ != Form::kLarge || other.form_ != Form::kLarge) return std::nullopt;
  const std::optional<Tally> tally = storage_.large->TallyWith(*other.storage_.large);
  return tally ? EstimateFromTally(*tally) : std::nullopt;
}

void Union::Add(const Registers& registers) {
  const Registers::Storage& storage = registers.storage_;
  switch (registers.form_) {
    case Registers::Form::kTiny:
      for (std::size_t i = 0; i < storage.tiny.size(); ++i) Raise(storage.tiny[i]);
      break;
    case Registers::Form::kSmall:
      storage.small->RaiseRanks(ranks_);
      break;
    case Registers::Form::kLarge:
      for (const Register exception : storage.large->exceptions()) Raise(exception);
      batch_[batched_++] = storage.large->nibbles();
      if (batched_ == kBatchSize) Flush();
      break;
  }
}

const Ranks& Union::ranks() {
  if (batched_ > 0) Flush();
  return ranks_;
}

std::uint64_t Union::Estimate() {
  if (const auto count = EstimateFromTally(SurveyRanks(ranks()).tally)) return *count;
  return EstimateFromRanks(ranks());
}

void Union::Flush() {
  RaiseToNibbles(std::span(batch_).first(batched_), ranks_);
  batched_ = 0;
}

}  // namespace footfall::hll
