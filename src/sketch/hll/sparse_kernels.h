// The loops over Redis's sparse code (see sparse_code.h), each run with the best instructions of
// this CPU. Zeros and ranks come in no certain order, so no branch depends on an opcode.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "sketch/hll/register.h"

namespace footfall::hll {

inline constexpr unsigned kRankFlag = 0x80;
inline constexpr unsigned kLongZerosFlag = 0x40;
inline constexpr std::size_t kMaxShortZeros = 64;
inline constexpr std::size_t kMaxRankRun = 4;

// `sorted` lists the registers that are set, none above kMaxSparseRank. `code` must have that size.
std::size_t SparseSize(std::span<const Register> sorted);
void WriteSparse(std::span<const Register> sorted, std::span<char> code);

// Accepts untrusted bytes. Gives the number of registers, which are then at the front of `sorted`,
// only for a code that WriteSparse would write. It turns some of those down too, such as any of
// over 4 KiB.
std::optional<std::size_t> ReadUsualSparse(std::string_view code, RegisterBuffer& sorted);

}  // namespace footfall::hll
