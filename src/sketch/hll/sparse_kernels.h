// The loops over Redis's sparse code (see sparse_code.h), each run with the best instructions of
// this CPU. Zeros and ranks come in no certain order, so no branch depends on an opcode.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "sketch/hll/register_list.h"

namespace footfall::hll {

inline constexpr unsigned kRankFlag = 0x80;
inline constexpr unsigned kLongZerosFlag = 0x40;
inline constexpr std::size_t kMaxShortZeros = 64;
inline constexpr std::size_t kMaxRankRun = 4;

// `sorted` lists the registers that are set, none above kMaxSparseRank. These write in its margins.
// `code` must have SparseSize(sorted) bytes.
std::size_t SparseSize(RegisterList& sorted);
void WriteSparse(RegisterList& sorted, std::span<char> code);

// Accepts untrusted bytes. It lists the registers in `sorted`, which must be empty, only for a code
// that WriteSparse would write. It turns some of those down too: one with over 3,968 bytes, with
// over 1,792 zeros or 4 equal ranks in a row, or with a rank above 30 at either end.
bool ReadUsualSparse(std::string_view code, RegisterList& sorted);

}  // namespace footfall::hll
