#include "data/reports/visitors.h"

#include <algorithm>

#include "sketch/hll/kernels.h"
#include "sketch/hll/sparse_code.h"

namespace footfall::series {

template <typename Use>
auto Visitors::WithUnion(Use use) const {
  hll::Union all = detached_ != nullptr ? *detached_ : hll::Union();
  for (const hll::Sketch* sketch : list_.sketches()) all.Add(sketch->registers());
  return use(all);
}

hll::Sketch SketchOfRanks(const hll::Ranks& ranks) {
  // Redis's sparse encoding is of no use with more, and listing them would be slow.
  constexpr std::size_t kMostSparseRegisters = 4000;
  const bool is_dense =
      hll::kRegisterCount - hll::SurveyRanks(ranks).tally.zeros > kMostSparseRegisters ||
      !hll::ListAtLeast(ranks, hll::kMaxSparseRank + 1).empty();
  return is_dense ? hll::Sketch::Dense({}, ranks) : hll::Sketch::Sparse({}, ranks);
}

void Visitors::Add(const hll::Ranks& ranks) {
  Add(std::make_shared<const hll::Sketch>(SketchOfRanks(ranks)));
}

void Visitors::Add(const Visitors& other) {
  if (other.found()) Add(std::make_shared<const hll::Sketch>(other.Union()));
  fine_&& other.fine_ ? fine_->Add(*other.fine_) : DropFine();
}

void Visitors::AddNobody() {
  static const hll::Sketch nobody;
  if (!found()) list_.Add(nobody);
}

void Visitors::Detach() {
  if (list_.empty()) return;
  if (detached_ == nullptr) detached_ = std::make_unique<hll::Union>();
  for (const hll::Sketch* sketch : list_.sketches()) {
    detached_->Add(sketch->registers());
    detached_is_dense_ |= sketch->dense();
  }
  detached_->ranks();  // It reads the sketches only now.
  list_ = {};
  shared_.clear();
}

std::optional<std::uint64_t> Visitors::Count() const {
  if (!found()) return std::nullopt;
  if (fine_) return fine_->Count().count;
  if (detached_ == nullptr) return hll::CountUnion(list_.sketches());
  return WithUnion([](hll::Union& all) { return all.Estimate(); });
}

fine::Cardinality Visitors::Measure() const {
  if (fine_) return fine_->Count();
  const std::uint64_t count = Count().value_or(0);
  return {count, hll::BoundsOf(count)};
}

hll::Ranks Visitors::Ranks() const {
  return WithUnion([](hll::Union& all) { return all.ranks(); });
}

hll::Sketch Visitors::Union() const {
  const bool is_dense =
      detached_is_dense_ || std::ranges::any_of(list_.sketches(), &hll::Sketch::dense);
  if (is_dense && detached_ == nullptr) return hll::Sketch::DenseUnion(list_.sketches());
  return WithUnion([&](hll::Union& all) {
    return is_dense ? hll::Sketch::Dense({}, all.ranks()) : hll::Sketch::Sparse({}, all.ranks());
  });
}

}  // namespace footfall::series
