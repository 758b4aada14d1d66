// Every register, in four bits: its offset from the base, which is the lowest rank of all. The
// highest nibble means that the rank is in a sorted list of exceptions, which holds a handful in a
// sketch of real elements. A tally is kept up to date, so that counting reads no register.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sketch/hll/addresses.h"
#include "sketch/hll/estimator.h"
#include "sketch/hll/kernels.h"
#include "sketch/hll/register.h"
#include "sketch/hll/slot.h"

namespace footfall::hll {

class LargeForm {
 public:
  LargeForm(const Ranks& ranks, const Survey& survey);
  // From offsets above `base`, none of which is the highest nibble.
  LargeForm(std::unique_ptr<Nibbles> nibbles, std::uint8_t base);
  LargeForm(const LargeForm& other);
  LargeForm& operator=(const LargeForm&) = delete;
  std::unique_ptr<LargeForm> Clone() const { return std::make_unique<LargeForm>(*this); }

  std::uint8_t RankAt(std::uint16_t index) const {
    const std::uint8_t nibble = NibbleAt(*nibbles_, index);
    if (nibble == kMaxNibble) [[unlikely]] {
      return ExceptionAt(index);
    }
    return static_cast<std::uint8_t>(base() + nibble);
  }
  Slot Find(std::uint16_t index) const { return {RankAt(index), 0}; }

  // `r.rank` must be above `old_rank`, the register's present rank.
  void Set(std::uint8_t old_rank, Register r);

  std::uint8_t base() const { return survey_.lowest; }
  const Tally& tally() const { return survey_.tally; }
  Tally ComputeTally() const { return tally(); }

  // Too low only for the registers among the exceptions.
  NibbleSource nibbles() const { return {nibbles_.get(), base()}; }
  std::span<const Register> exceptions() const { return exceptions_; }

  Addresses addresses() const {
    return {AddressOf(this), AddressOf(nibbles_.get()), sizeof(Nibbles), false};
  }

  std::size_t allocated_bytes() const {
    return sizeof(LargeForm) + sizeof(Nibbles) + exceptions_.capacity() * sizeof(Register);
  }

 private:
  std::uint8_t ExceptionAt(std::uint16_t index) const;
  void Assign(const Ranks& ranks, const Survey& survey);
  void SetAndRebase(Register r);

  // On its own, because allocators round anything over 8 KiB up to 10 KiB.
  std::unique_ptr<Nibbles> nibbles_;
  Survey survey_;
  std::vector<Register> exceptions_;
};

}  // namespace footfall::hll
