#include "sketch/rows/register_list.h"

#include <algorithm>
#include <cstring>

#include "sketch/hll/estimator.h"
#include "sketch/hll/kernels.h"

namespace footfall::rows {
namespace {

// Past this many, it is quicker to go over all registers than to keep track of those that are set.
constexpr std::size_t kMostTracked = 1024;

}  // namespace

void RegisterList::RaiseRanks(hll::Ranks& ranks) const {
  if (is_dense() && is_fine) return fine::FoldRegisters({bytes, size_bytes()}, ranks);
  if (is_dense()) {
    const auto* __restrict own = reinterpret_cast<const std::uint8_t*>(bytes);
    std::uint8_t* __restrict out = ranks.data();
    for (std::size_t i = 0; i < hll::kRegisterCount; ++i) out[i] = std::max(out[i], own[i]);
    return;
  }
  const RegisterList list = *this;  // A copy, which the stores cannot change.
  for (std::size_t i = 0; i < list.count; ++i) {
    const hll::Register r = list[i];
    ranks[r.index] = std::max(ranks[r.index], r.rank);
  }
}

bool RegisterList::IsSound() const {
  if (is_dense() && is_fine) return fine::Registers::AreSound({bytes, size_bytes()});
  if (is_dense()) {
    return std::all_of(bytes, bytes + count,
                       [](std::uint8_t rank) { return rank <= hll::kMaxHashedRank; });
  }
  if (count > fine::kMaxListed) return false;
  for (std::size_t i = 0; i < count; ++i) {
    if (!CanBeHashed((*this)[i])) return false;
  }
  return count > 0;
}

void ListUnion::Add(RegisterList list) {
  is_large_ |= raised_.size() + list.count > kMostTracked;
  if (is_large_) return list.RaiseRanks(ranks_);
  for (std::size_t i = 0; i < list.count; ++i) {
    const hll::Register r = list[i];
    if (ranks_[r.index] == 0) raised_.push_back(r.index);
    ranks_[r.index] = std::max(ranks_[r.index], r.rank);
  }
}

void ListUnion::Clear() {
  if (is_large_) ranks_ = {};
  for (const std::uint16_t index : raised_) ranks_[index] = 0;
  raised_.clear();
  is_large_ = false;
}

std::uint64_t ListUnion::Count() const {
  hll::Tally tally;
  if (is_large_) {
    tally = hll::SurveyRanks(ranks_).tally;
  } else {
    tally.zeros = static_cast<std::uint32_t>(hll::kRegisterCount - raised_.size());
    for (const std::uint16_t index : raised_) tally.Add(ranks_[index]);
  }
  const std::optional<std::uint64_t> count = hll::EstimateFromTally(tally);
  return count ? *count : hll::EstimateFromRanks(ranks_);
}

std::size_t ListUnion::AppendTo(std::string& out) const {
  // Grows the string once. Each register is written as four bytes, of which the next takes one
  // back.
  const auto append = [&out](std::size_t size, auto register_at) {
    const std::size_t start = out.size();
    out.resize(start + size * kListedRegisterBytes + 1);
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint32_t bits = PackRegister(register_at(i));
      std::memcpy(&out[start + i * kListedRegisterBytes], &bits, sizeof bits);
    }
    out.pop_back();
    return size;
  };
  if (!is_large_) {
    return append(raised_.size(), [&](std::size_t i) {
      return hll::Register{raised_[i], ranks_[raised_[i]]};
    });
  }
  const std::size_t count = hll::kRegisterCount - hll::SurveyRanks(ranks_).tally.zeros;
  if (count * kListedRegisterBytes >= hll::kRegisterCount) {
    out.append(reinterpret_cast<const char*>(ranks_.data()), ranks_.size());
    return hll::kRegisterCount;
  }
  const std::vector<hll::Register> sorted = hll::ListAtLeast(ranks_, 1);
  return append(sorted.size(), [&](std::size_t i) { return sorted[i]; });
}

}  // namespace footfall::rows
