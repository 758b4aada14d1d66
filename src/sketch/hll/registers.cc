#include "sketch/hll/registers.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "sketch/hll/estimator.h"
#include "sketch/hll/scatter.h"
#include "sketch/hll/short_union.h"

namespace footfall::hll {
namespace {

template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <typename... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

template <typename Form>
concept Listed = requires(const Form& form, RegisterList& list) { form.AppendTo(list); };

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
  if (kRegisterCount - survey.tally.zeros <= BucketForm::kMaxSize) {
    RegisterList sorted;
    ListAtLeast(ranks, 1, sorted);
    if (TryListedForms(sorted)) return;
  }
  AdoptUnlistedForm(ranks, survey);
}

Registers::Registers(const RegisterList& sorted) {
  if (TryListedForms(sorted)) return;
  Ranks ranks{};
  RaiseRanksTo(ranks, sorted);
  AdoptUnlistedForm(ranks, SurveyRanks(ranks));
}

bool Registers::TryListedForms(const RegisterList& sorted) {
  const std::uint8_t highest = HighestRank(sorted);
  const auto fit = [&](std::size_t max_size, std::uint8_t rank_limit) {
    return sorted.size() <= max_size && highest <= rank_limit;
  };
  if (fit(TinyForm::kMaxSize, TinyForm::kRankLimit)) {
    for (std::size_t i = 0; i < sorted.size(); ++i) storage_.tiny.Set({0, i}, sorted[i]);
  } else if (fit(SmallForm::kMaxSize, SmallForm::kRankLimit)) {
    Adopt(SmallForm::Create(sorted));
  } else if (fit(BucketForm::kMaxSize, BucketForm::kRankLimit)) {
    Adopt(BucketForm::Create(sorted));
  } else {
    return false;
  }
  return true;
}

void Registers::AdoptUnlistedForm(const Ranks& ranks, const Survey& survey) {
  if (auto bitmap = BitmapForm::Create(ranks, kRegisterCount - survey.tally.zeros)) {
    Adopt(std::move(bitmap));
  } else {
    Adopt(std::make_unique<LargeForm>(ranks, survey));
  }
}

Registers::Registers(const Registers& other) {
  other.Visit(Overloaded{[this](const TinyForm& tiny) { storage_.tiny = tiny; },
                         [this](const auto& form) { Adopt(form.Clone()); }});
}

Registers::~Registers() {
  Visit(Overloaded{[](const TinyForm& /*tiny*/) {}, [](const auto& form) { delete &form; }});
}

void Registers::Adopt(Form form, Storage storage) {
  const Registers replaced = std::move(*this);
  storage_ = storage;
  form_ = form;
}

// No branch depends on a rank, so that the registers' cache misses overlap.
std::size_t Registers::KeepUncovered(std::span<Register> registers) const {
  return Visit([registers](const auto& form) {
    std::size_t kept = 0;
    for (const Register r : registers) {
      registers[kept] = r;
      kept += r.rank > form.Find(r.index).rank ? 1 : 0;
    }
    return kept;
  });
}

template <typename Growing>
void Registers::SetIn(Growing* form, Slot slot, Register r) {
  if (!form->CanSet(slot, r)) return Outgrow(r);
  if (!form->full() || !form->TakesItem(slot, r)) return form->Set(slot, r);
  std::unique_ptr<Growing> grown = form->Grown();
  grown->Set(slot, r);
  Adopt(std::move(grown));
}

void Registers::Set(Slot slot, Register r) {
  if (form_ == Form::kLarge) return storage_.large->Set(slot.rank, r);
  if (form_ == Form::kSmall) return SetIn(storage_.small, slot, r);
  if (form_ == Form::kBucket) return SetIn(storage_.bucket, slot, r);
  if (form_ == Form::kBitmap) return SetIn(storage_.bitmap, slot, r);
  storage_.tiny.CanSet(slot, r) ? storage_.tiny.Set(slot, r) : Outgrow(r);
}

[[gnu::noinline]] void Registers::Outgrow(Register r) {
  std::vector<Register> sorted = List();
  const auto place = std::ranges::lower_bound(sorted, r.index, {}, &Register::index);
  if (place != sorted.end() && place->index == r.index) {
    *place = r;
  } else {
    sorted.insert(place, r);
  }
  *this = Registers(RegisterList(sorted));
}

Neighbours Registers::ZerosAround(std::uint16_t index, Slot slot, std::size_t enough) const {
  if (form_ == Form::kSmall) return ZerosBetweenItems(*storage_.small, index, slot);
  if (form_ == Form::kTiny) return ZerosBetweenItems(storage_.tiny, index, slot);
  if (form_ == Form::kBucket) return storage_.bucket->ZerosAround(index, slot);
  if (form_ == Form::kBitmap) return storage_.bitmap->ZerosAround(index, slot);
  return EqualsAround({index, 0}, {enough, enough});
}

[[gnu::noinline]] Neighbours Registers::CountEqualsAround(Register r, Neighbours enough) const {
  const auto equal_at = [&](std::size_t index) {  // An index below zero has wrapped round.
    return index < kRegisterCount && Find(static_cast<std::uint16_t>(index)).rank == r.rank;
  };
  Neighbours equal;
  while (equal.before < enough.before && equal_at(r.index - equal.before - 1)) ++equal.before;
  while (equal.after < enough.after && equal_at(r.index + equal.after + 1)) ++equal.after;
  return equal;
}

std::vector<Register> Registers::List() const {
  RegisterList list;
  ListIn(list);
  return list.ToVector();
}

void Registers::ListIn(RegisterList& list) const {
  Visit(Overloaded{[&](const Listed auto& form) { form.AppendTo(list); },
                   [&](const auto& /*form*/) { ListAtLeast(Union(*this).ranks(), 1, list); }});
}

Tally Registers::CurrentTally() const {
  return Visit([](const auto& form) { return form.ComputeTally(); });
}

bool Registers::IsSameAs(const Registers& other) const {
  if (form_ != other.form_ || form_ == Form::kTiny) return List() == other.List();
  if (form_ == Form::kSmall) return storage_.small->IsSameAs(*other.storage_.small);
  if (form_ == Form::kBucket) return storage_.bucket->IsSameAs(*other.storage_.bucket);
  if (form_ == Form::kBitmap) return storage_.bitmap->IsSameAs(*other.storage_.bitmap);
  return CurrentTally() == other.CurrentTally();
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

bool Registers::AddAllTo(ShortUnion& short_way, std::span<const Registers* const> all) {
  std::size_t to_list = 0;
  for (const Registers* each : all) {
    to_list += each->Visit([](const auto& form) { return ShortUnion::ToList(form); });
  }
  if (to_list > ShortUnion::kMostListed) return false;
  for (const Registers* each : all) each->Visit([&](const auto& form) { short_way.Add(form); });
  return true;
}

std::uint64_t Registers::EstimateUnion(std::span<const Registers* const> all) {
  if (ShortUnion short_way; AddAllTo(short_way, all)) {
    const std::optional<Tally> tally = short_way.ToTally();
    if (const auto count = tally ? EstimateFromTally(*tally) : std::nullopt) return *count;
  }
  return Union(all).Estimate();
}

Registers Registers::OfUnion(std::span<const Registers* const> all) {
  if (ShortUnion short_way; AddAllTo(short_way, all)) {
    if (std::unique_ptr<LargeForm> large = short_way.ToLargeForm()) {
      Registers result;
      result.Adopt(std::move(large));
      return result;
    }
  }
  return Registers(Union(all).ranks());
}

Union::Union(std::span<const Registers* const> all) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i + 1 < all.size()) all[i + 1]->addresses().PrefetchItems();
    Add(*all[i]);
  }
}

void Union::Add(const Registers& registers) {
  const auto listed = [this](const Listed auto& form) {
    RegisterList list;
    form.AppendTo(list);
    RaiseRanksTo(ranks_, list);
  };
  const auto bitmap = [this](const BitmapForm& form) { form.RaiseRanks(ranks_); };
  const auto large = [this](const LargeForm& form) {
    for (const Register r : form.exceptions()) ranks_[r.index] = std::max(ranks_[r.index], r.rank);
    batch_[batched_++] = form.nibbles();
    if (batched_ == batch_.size()) Flush();
  };
  registers.Visit(Overloaded{listed, bitmap, large});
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
