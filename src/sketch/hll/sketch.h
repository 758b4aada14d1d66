// A HyperLogLog that behaves as Redis's does: its registers in a compact form, and beside them the
// little that is needed to show the string Redis would hold (see redis_bytes.h).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"
#include "sketch/hll/registers.h"
#include "sketch/hll/sparse_code.h"

namespace footfall::hll {

inline constexpr std::size_t kHeaderSizeBytes = 16;
inline constexpr std::uint64_t kStaleBit = std::uint64_t{1} << 63;

// The parts of Redis's header that cannot be worked out from the registers.
struct Header {
  std::array<char, 3> unused{};
  std::uint64_t cached_count = kStaleBit;
};

// Const members may run in parallel. Each `sparse_max_bytes` is Redis's hll-sparse-max-bytes.
class Sketch {
 public:
  // Empty and sparse, with a stale count of 0. Moving from a sketch leaves it so.
  Sketch() = default;

  static Sketch Dense(const Header& header, const Ranks& ranks);
  static Sketch DenseUnion(std::span<const Sketch* const> sketches);
  // No rank may be above kMaxSparseRank. `sorted` lists the registers that are set.
  static Sketch Sparse(const Header& header, const Ranks& ranks);
  static Sketch Sparse(const Header& header, const RegisterList& sorted, std::size_t sparse_size);

  Sketch(const Sketch&) = default;
  Sketch(Sketch&& other) noexcept { Swap(other); }
  Sketch& operator=(Sketch other) noexcept {
    Swap(other);
    return *this;
  }

  std::uint8_t RankAt(std::uint16_t index) const { return registers_.Find(index).rank; }

  // Whether Raise(r) would change nothing.
  bool Covers(Register r) const { return registers_.Covers(r); }

  // PFADD of one element. True if the register rose, which makes the cached count stale.
  bool Raise(Register r, std::size_t sparse_max_bytes);

  // The same, for a register that rises. `slot` is what registers().Find gave for it.
  void RaiseAt(Slot slot, Register r, std::size_t sparse_max_bytes);

  // PFADD. Moves the registers that rose to the front, in order, and returns how many they are.
  std::size_t RaiseAll(std::span<Register> registers, std::size_t sparse_max_bytes);

  // PFCOUNT of one key: the cached count, refreshed first if it is stale or came with a header,
  // which may say anything.
  std::uint64_t Count() {
    if (cached_count_ >= kStaleBit || !state_.counted_here) {
      cached_count_ = registers_.Estimate();
      state_.counted_here = true;
    }
    return cached_count_;
  }

  // PFMERGE into this sketch. The sources may be none, repeat, or include this sketch.
  void Merge(std::span<const Sketch* const> sources, std::size_t sparse_max_bytes);

  // Redis's encoding, which has no bearing on the form in memory. Once dense, always dense.
  bool dense() const { return state_.sparse_size == kDense; }

  // The size of Redis's sparse code, without the header. Only for a sketch that is not dense.
  std::size_t sparse_size_bytes() const { return state_.sparse_size; }

  Header header() const { return {unused_, cached_count_}; }
  const Registers& registers() const { return registers_; }
  std::size_t allocated_bytes() const { return registers_.allocated_bytes(); }

 private:
  static constexpr std::uint16_t kDense = 0;
  static constexpr std::uint16_t kSparseSizeMask = 0x7fff;

  struct State {
    std::uint16_t sparse_size : 15 = kEmptySparseSizeBytes;  // Or kDense.
    bool counted_here : 1 = false;
  };

  Sketch(const Header& header, Registers registers, std::size_t sparse_size);

  void Swap(Sketch& other) noexcept;
  std::uint16_t SparseSizeAfter(Slot slot, Register r, std::size_t sparse_max_bytes) const;
  void MergeSparse(const Ranks& ranks, std::size_t sparse_max_bytes);

  Registers registers_;
  std::array<char, 3> unused_{};
  State state_;
  std::uint64_t cached_count_ = kStaleBit;
};

static_assert(sizeof(Sketch) == 24);

// PFCOUNT of several keys: the count of their union, whatever they have cached.
std::uint64_t CountUnion(std::span<const Sketch* const> sketches);

// Whether merging `other` into their union would raise no register.
bool Covers(std::span<const Sketch* const> sketches, const Sketch& other);

}  // namespace footfall::hll
