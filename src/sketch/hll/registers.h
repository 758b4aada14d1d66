// A sketch's 16,384 registers, in the smallest of three forms that holds them. This knows nothing
// of Redis's encodings.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "sketch/hll/kernels.h"
#include "sketch/hll/large_form.h"
#include "sketch/hll/register.h"
#include "sketch/hll/slot.h"
#include "sketch/hll/small_form.h"
#include "sketch/hll/tiny_form.h"

namespace footfall::hll {

// How many registers in a row, on each side of some register, have some rank.
struct Neighbours {
  std::size_t before = 0;
  std::size_t after = 0;
};

class Registers {
 public:
  Registers() = default;
  explicit Registers(const Ranks& ranks);
  explicit Registers(std::span<const Register> sorted);  // No rank may be 0.

  Registers(const Registers& other);
  Registers(Registers&& other) noexcept { Swap(other); }
  Registers& operator=(Registers other) noexcept {
    Swap(other);
    return *this;
  }
  ~Registers();

  void Swap(Registers& other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(form_, other.form_);
  }

  Slot Find(std::uint16_t index) const {
    if (form_ == Form::kLarge) return {storage_.large->RankAt(index), 0};
    return form_ == Form::kSmall ? storage_.small->Find(index) : storage_.tiny.Find(index);
  }

  bool Covers(Register r) const {
    if (form_ == Form::kLarge && r.rank <= storage_.large->base()) return true;
    return r.rank <= Find(r.index).rank;
  }

  // Moves those that are not covered to the front, in order, and returns how many they are.
  std::size_t KeepUncovered(std::span<Register> registers) const;

  // `slot` is what Find gave for `r.index`, and its rank must be below `r.rank`.
  void Set(Slot slot, Register r);

  // The empty registers around `index`, whose slot is `slot`. May stop counting at `enough`.
  Neighbours ZerosAround(std::uint16_t index, Slot slot, std::size_t enough) const;

  // The registers around `r.index` that have `r.rank`. Stops counting at `enough`.
  Neighbours EqualsAround(Register r, std::size_t enough = kRegisterCount) const;

  // The registers that are set, by index.
  std::vector<Register> List() const;

  // No more than that many are set. It reads no register.
  std::size_t MostSet() const {
    if (form_ == Form::kLarge) return kRegisterCount;
    return form_ == Form::kSmall ? storage_.small->allocated_bytes() / 2 : TinyForm::kMaxSize;
  }

  // Two large forms are taken to be the same if their tallies are, which is certain if one is known
  // to cover the other, and otherwise all but certain.
  bool IsSameAs(const Registers& other) const;

  std::uint64_t Estimate() const;
  // That of their union, by a short way that only two large forms have.
  std::optional<std::uint64_t> EstimateWith(const Registers& other) const;

  // False if no visitors can have given these registers, so that their count means nothing: a rank
  // is beyond the hash's, or hundreds are so near it that one in 2^39 visitors has such a rank.
  bool AreGenuine() const {
    return form_ != Form::kLarge || storage_.large->tally().inexact == 0 || AreHighRanksGenuine();
  }

  // Unlike addresses(), it does not wait for the header.
  void PrefetchHeader() const {
    if (form_ == Form::kTiny) return;
    const std::uintptr_t header =
        form_ == Form::kLarge ? AddressOf(storage_.large) : AddressOf(storage_.small);
    Prefetch(header);
    Prefetch(header + kCacheLineBytes - 1);
  }

  Addresses addresses() const {
    if (form_ == Form::kLarge) return storage_.large->addresses();
    return form_ == Form::kSmall ? storage_.small->addresses() : Addresses();
  }

  std::size_t allocated_bytes() const {
    if (form_ == Form::kLarge) return storage_.large->allocated_bytes();
    return form_ == Form::kSmall ? storage_.small->allocated_bytes() : 0;
  }

 private:
  friend class Union;

  enum class Form : std::uint8_t { kTiny, kSmall, kLarge };

  // Owns what it points to. Packed, which leaves a Sketch room for Redis's header in 24 bytes.
  union [[gnu::packed]] Storage {
    TinyForm tiny;
    SmallForm* small;
    LargeForm* large;
  };

  void Adopt(std::unique_ptr<SmallForm> small);
  void Adopt(std::unique_ptr<LargeForm> large);
  void Outgrow(Slot slot, Register r);
  Tally CurrentTally() const;
  bool AreHighRanksGenuine() const;

  Storage storage_{.tiny = {}};
  Form form_ = Form::kTiny;
};

// The highest rank of each register over any number of sketches. Meant for the stack.
class Union {
 public:
  Union() = default;
  explicit Union(const Registers& first) { Add(first); }

  // `registers` must stay as it is until the result has been read.
  void Add(const Registers& registers);

  const Ranks& ranks();
  std::uint64_t Estimate();

 private:
  // Large forms are read this many at a time: enough to overlap their cache misses, and few enough
  // for the hardware prefetcher to follow.
  static constexpr std::size_t kBatchSize = 8;

  void Raise(Register r) { ranks_[r.index] = std::max(ranks_[r.index], r.rank); }
  void Flush();

  Ranks ranks_{};
  std::array<NibbleSource, kBatchSize> batch_{};
  std::size_t batched_ = 0;
};

}  // namespace footfall::hll
