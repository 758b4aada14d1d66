// Redis's sparse code: runs that add up to exactly 16,384 registers.
//
//   00nnnnnn           n + 1 empty registers
//   01nnnnnn nnnnnnnn  n + 1 empty registers, high bits first
//   1vvvvvnn           n + 1 registers of rank v + 1
//
// Any spelling is read. The one written is the shortest, with a long run of one rank cut into fours
// from its start. sparse_kernels.h writes it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"
#include "sketch/hll/registers.h"
#include "sketch/hll/slot.h"

namespace footfall::hll {

inline constexpr std::uint8_t kMaxSparseRank = 32;
inline constexpr std::size_t kEmptySparseSizeBytes = 2;

enum class SparseSpelling {
  kInvalid,    // It does not describe exactly 16,384 registers.
  kAsWritten,  // WriteSparse would spell its registers so.
  kOther,
};

// Accepts untrusted bytes, and lists the registers that are set in `sorted`, which must be empty.
SparseSpelling ReadSparse(std::string_view code, RegisterList& sorted);

// The runs of a valid code as PFDEBUG DECODE shows them, such as "Z:8436 v:1,2 z:7".
std::string DescribeSparse(std::string_view code);

// What raising one register does to the size of the code, in bytes. Redis first cuts the register
// out of its run, judges the size, and only then joins it to equal neighbours.
struct SparseGrowth {
  static constexpr int kMaxCut = 3;  // One long run of zeros becomes two, with a rank between.

  // A string that is already over the limit stays sparse for as long as no update lengthens it.
  bool Passes(std::size_t size, std::size_t max_size) const {
    return size + cut > max_size && cut > 0;
  }

  int cut;
  int joined;
};

// `slot` is what `registers` gave for `r.index`, and its rank must be below `r.rank`.
SparseGrowth MeasureGrowth(const Registers& registers, Slot slot, Register r);

// Whether a string of `size` bytes is lengthened past `max_size` at any step, when the registers
// that differ are raised from `before` to `after` in ascending order. Takes one pass.
bool OutgrowsOnTheWay(const Ranks& before, const Ranks& after, std::size_t size,
                      std::size_t max_size);

}  // namespace footfall::hll
