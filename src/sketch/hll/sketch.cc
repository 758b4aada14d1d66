#include "sketch/hll/sketch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "base/check.h"
#include "sketch/hll/kernels.h"
#include "sketch/hll/sparse_kernels.h"

namespace footfall::hll {
namespace {

using RegistersList = absl::InlinedVector<const Registers*, 32>;

RegistersList RegistersOf(std::span<const Sketch* const> sketches) {
  RegistersList all(sketches.size());
  std::ranges::transform(sketches, all.begin(),
                         [](const Sketch* each) { return &each->registers(); });
  return all;
}

}  // namespace

Sketch::Sketch(const Header& header, Registers registers, std::size_t sparse_size)
    : registers_(std::move(registers)), unused_(header.unused), cached_count_(header.cached_count) {
  state_.sparse_size = sparse_size & kSparseSizeMask;
}

Sketch Sketch::Dense(const Header& header, const Ranks& ranks) {
  return {header, Registers(ranks), kDense};
}

Sketch Sketch::DenseUnion(std::span<const Sketch* const> sketches) {
  return {Header(), Registers::OfUnion(RegistersOf(sketches)), kDense};
}

Sketch Sketch::Sparse(const Header& header, const Ranks& ranks) {
  RegisterList sorted;
  ListAtLeast(ranks, 1, sorted);
  return Sparse(header, sorted, SparseSize(sorted));
}

Sketch Sketch::Sparse(const Header& header, const RegisterList& sorted, std::size_t sparse_size) {
  return {header, Registers(sorted), sparse_size};
}

void Sketch::Swap(Sketch& other) noexcept {
  registers_.Swap(other.registers_);
  std::swap(unused_, other.unused_);
  std::swap(state_, other.state_);
  std::swap(cached_count_, other.cached_count_);
}

bool Sketch::Raise(Register r, std::size_t sparse_max_bytes) {
  FOOTFALL_CHECK(r.index < kRegisterCount && r.rank <= kMaxRank);
  const Slot slot = registers_.Find(r.index);
  if (r.rank <= slot.rank) return false;
  RaiseAt(slot, r, sparse_max_bytes);
  return true;
}

// Every visit that raises a register comes here, so the calls are worth saving.
[[gnu::flatten]] void Sketch::RaiseAt(Slot slot, Register r, std::size_t sparse_max_bytes) {
  FOOTFALL_CHECK(r.rank <= kMaxRank);
  const std::uint16_t sparse_size = dense() ? kDense : SparseSizeAfter(slot, r, sparse_max_bytes);
  registers_.Set(slot, r);
  state_.sparse_size = sparse_size & kSparseSizeMask;
  cached_count_ |= kStaleBit;
}

std::uint16_t Sketch::SparseSizeAfter(Slot slot, Register r, std::size_t sparse_max_bytes) const {
  if (r.rank > kMaxSparseRank) return kDense;
  const SparseGrowth growth = MeasureGrowth(registers_, slot, r);
  if (growth.Passes(kHeaderSizeBytes + sparse_size_bytes(), sparse_max_bytes)) return kDense;
  return static_cast<std::uint16_t>(sparse_size_bytes() + growth.joined);
}

[[gnu::flatten]] std::size_t Sketch::RaiseAll(std::span<Register> registers,
                                              std::size_t sparse_max_bytes) {
  std::size_t risen = 0;
  for (const Register r : registers) {
    if (Raise(r, sparse_max_bytes)) registers[risen++] = r;
  }
  return risen;
}

void Sketch::Merge(std::span<const Sketch* const> sources, std::size_t sparse_max_bytes) {
  RegistersList all = RegistersOf(sources);
  all.push_back(&registers_);
  if (dense() || std::ranges::any_of(sources, &Sketch::dense)) {
    *this = Sketch(header(), Registers::OfUnion(all), kDense);
  } else {
    MergeSparse(Union(all).ranks(), sparse_max_bytes);
  }
  cached_count_ |= kStaleBit;
}

// Redis raises the registers one by one in ascending order, and turns dense if any step passes the
// limit, though later steps might have shortened the string again. The steps are replayed only when
// the sizes before and after do not settle it.
void Sketch::MergeSparse(const Ranks& ranks, std::size_t sparse_max_bytes) {
  RegisterList merged;
  ListAtLeast(ranks, 1, merged);
  const std::size_t merged_size = SparseSize(merged);

  // At each step the code is a start of the merged code and an end of the present one.
  const std::size_t size_bound = merged_size + sparse_size_bytes() + SparseGrowth::kMaxCut;
  const bool may_outgrow = kHeaderSizeBytes + size_bound > sparse_max_bytes;
  const bool must_outgrow =
      merged_size > sparse_size_bytes() && kHeaderSizeBytes + merged_size > sparse_max_bytes;
  const bool outgrows =
      must_outgrow ||
      (may_outgrow && OutgrowsOnTheWay(Union(registers_).ranks(), ranks,
                                       kHeaderSizeBytes + sparse_size_bytes(), sparse_max_bytes));
  *this = Sketch(header(), Registers(merged), outgrows ? kDense : merged_size);
}

std::uint64_t CountUnion(std::span<const Sketch* const> sketches) {
  if (sketches.size() == 1) return sketches[0]->registers().Estimate();
  return Registers::EstimateUnion(RegistersOf(sketches));
}

bool Covers(std::span<const Sketch* const> sketches, const Sketch& other) {
  if (sketches.size() == 1 && !other.dense()) {
    std::vector<Register> listed = other.registers().List();
    return sketches.front()->registers().KeepUncovered(listed) == 0;
  }
  Union all;
  for (const Sketch* sketch : sketches) all.Add(sketch->registers());
  const Ranks before = all.ranks();
  all.Add(other.registers());
  return all.ranks() == before;
}

}  // namespace footfall::hll
