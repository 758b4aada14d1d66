// A sketch's 16,384 registers, in the first of five forms that holds them. This knows nothing
// of Redis's encodings.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sketch/hll/bitmap_form.h"
#include "sketch/hll/bucket_form.h"
#include "sketch/hll/kernels.h"
#include "sketch/hll/large_form.h"
#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"
#include "sketch/hll/slot.h"
#include "sketch/hll/small_form.h"
#include "sketch/hll/tiny_form.h"

namespace footfall::hll {

class ShortUnion;

class Registers {
  // Calls `use` with the form. It comes first so that its result's type is known below.
  template <typename Use>
  auto Visit(Use use) const {
    if (form_ == Form::kLarge) return use(std::as_const(*storage_.large));
    if (form_ == Form::kSmall) return use(std::as_const(*storage_.small));
    if (form_ == Form::kTiny) return use(storage_.tiny);
    if (form_ == Form::kBucket) return use(std::as_const(*storage_.bucket));
    return use(std::as_const(*storage_.bitmap));
  }

 public:
  Registers() = default;
  explicit Registers(const Ranks& ranks);
  explicit Registers(const RegisterList& sorted);  // No rank may be 0.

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
    return Visit([index](const auto& form) { return form.Find(index); });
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
  Neighbours EqualsAround(Register r, Neighbours enough) const {
    return enough.before + enough.after == 0 ? Neighbours() : CountEqualsAround(r, enough);
  }

  // The registers that are set, by index.
  std::vector<Register> List() const;
  void ListIn(RegisterList& list) const;  // It must be empty.

  // No more than that many are set. It reads no register, and changes only when the allocation
  // passes a power of two.
  std::size_t MostSet() const {
    if (form_ == Form::kTiny) return TinyForm::kMaxSize;
    if (form_ == Form::kLarge) return kRegisterCount;
    // Only the small form is ever under 512 bytes, and none holds more registers than the
    // next power of two has bytes.
    const std::size_t bytes = 2 * std::bit_floor(allocated_bytes()) - 1;
    return bytes < 512 ? bytes / 2 : std::min(bytes, BitmapForm::kMaxSize);
  }

  // Two large forms are taken to be the same if their tallies are, which is certain if one is known
  // to cover the other, and otherwise all but certain.
  bool IsSameAs(const Registers& other) const;

  std::uint64_t Estimate() const;
  // Their union, and its estimate. Unlike Union, these have a short way for most sources.
  static Registers OfUnion(std::span<const Registers* const> all);
  static std::uint64_t EstimateUnion(std::span<const Registers* const> all);

  // False if no visitors can have given these registers, so that their count means nothing: a rank
  // is beyond the hash's, or hundreds are so near it that one in 2^39 visitors has such a rank.
  bool AreGenuine() const {
    return form_ != Form::kLarge || storage_.large->tally().inexact == 0 || AreHighRanksGenuine();
  }

  // Unlike addresses(), it does not wait for the header.
  void PrefetchHeader() const {
    if (form_ == Form::kTiny) return;
    const std::uintptr_t header = Visit([](const auto& form) { return AddressOf(&form); });
    Prefetch(header);
    Prefetch(header + kCacheLineBytes - 1);
  }

  Addresses addresses() const {
    return Visit([](const auto& form) { return form.addresses(); });
  }

  std::size_t allocated_bytes() const {
    return Visit([](const auto& form) { return form.allocated_bytes(); });
  }

 private:
  friend class Union;

  enum class Form : std::uint8_t { kTiny, kSmall, kBucket, kBitmap, kLarge };

  // Owns what it points to. Packed, which leaves a Sketch room for Redis's header in 24 bytes.
  union [[gnu::packed]] Storage {
    TinyForm tiny;
    SmallForm* small;
    BucketForm* bucket;
    BitmapForm* bitmap;
    LargeForm* large;
  };

  void Adopt(Form form, Storage storage);
  void Adopt(std::unique_ptr<SmallForm> form) { Adopt(Form::kSmall, {.small = form.release()}); }
  void Adopt(std::unique_ptr<BucketForm> form) { Adopt(Form::kBucket, {.bucket = form.release()}); }
  void Adopt(std::unique_ptr<BitmapForm> form) { Adopt(Form::kBitmap, {.bitmap = form.release()}); }
  void Adopt(std::unique_ptr<LargeForm> form) { Adopt(Form::kLarge, {.large = form.release()}); }
  // False, with nothing added, if they have too many registers to list.
  static bool AddAllTo(ShortUnion& short_way, std::span<const Registers* const> all);
  bool TryListedForms(const RegisterList& sorted);
  void AdoptUnlistedForm(const Ranks& ranks, const Survey& survey);

  template <typename Growing>
  void SetIn(Growing* form, Slot slot, Register r);
  Neighbours CountEqualsAround(Register r, Neighbours enough) const;
  void Outgrow(Register r);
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
  explicit Union(std::span<const Registers* const> all);

  // `registers` must stay as it is until the result has been read.
  void Add(const Registers& registers);

  const Ranks& ranks();
  std::uint64_t Estimate();

 private:
  void Flush();

  Ranks ranks_{};
  std::array<NibbleSource, kSourcesAtOnce> batch_{};
  std::size_t batched_ = 0;
};

}  // namespace footfall::hll
