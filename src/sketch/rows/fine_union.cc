#include "sketch/rows/fine_union.h"

#include <utility>

namespace footfall::rows {

void FineUnion::Add(RegisterList list) {
  if (list.is_dense()) {
    if (registers_ == nullptr) registers_ = std::make_unique<fine::Registers>();
    return registers_->Raise({list.bytes, list.size_bytes()});
  }
  for (std::size_t i = 0; i < list.count; ++i) tokens_.push_back(list.TokenAt(i));
  // One visitor may be in many rows, and the repeats must not pile up.
  constexpr std::size_t kTokensWorthSettling = 1 << 20;
  if (tokens_.size() > kTokensWorthSettling + 2 * settled_count_) Settle();
}

void FineUnion::Clear() {
  tokens_.clear();
  settled_count_ = 0;
  registers_ = nullptr;
}

std::uint64_t FineUnion::Count() {
  Settle();
  return registers_ != nullptr ? registers_->Estimate().count : tokens_.size();
}

std::size_t FineUnion::AppendTo(std::string& out) {
  Settle();
  if (tokens_.size() > fine::kMaxListed) {
    registers_ = std::make_unique<fine::Registers>();
    Settle();
  }
  if (registers_ != nullptr) {
    out += registers_->bytes();
    return fine::kRegisterCount;
  }
  out.append(reinterpret_cast<const char*>(tokens_.data()), tokens_.size() * sizeof(fine::Token));
  return tokens_.size();
}

fine::Set FineUnion::TakeSet() {
  Settle();
  fine::Set set;
  if (registers_ != nullptr) {
    set.Add(fine::Sketch(std::move(registers_)));
  } else {
    tokens_.shrink_to_fit();
    set.Add(std::move(tokens_));
  }
  return set;
}

void FineUnion::Settle() {
  if (registers_ != nullptr) {
    registers_->Raise(tokens_);
    tokens_.clear();
  }
  fine::SortAndDeduplicate(tokens_);
  settled_count_ = tokens_.size();
}

}  // namespace footfall::rows
