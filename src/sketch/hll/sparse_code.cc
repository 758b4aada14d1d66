#include "sketch/hll/sparse_code.h"

#include <algorithm>

#include <fmt/core.h>

#include "sketch/hll/sparse_kernels.h"

namespace footfall::hll {
namespace {

int BytesForZeros(std::size_t length) {
  return (length > 0 ? 1 : 0) + (length > kMaxShortZeros ? 1 : 0);
}
int BytesForRanks(std::size_t length) {
  return static_cast<int>((length + kMaxRankRun - 1) / kMaxRankRun);
}

// What a run takes in one piece, less what its two sides take without the register between them.
int BytesToBridge(int (*bytes_for)(std::size_t), Neighbours sides) {
  return bytes_for(sides.before + 1 + sides.after) - bytes_for(sides.before) -
         bytes_for(sides.after);
}

// A register leaves one run and joins another. Each is given by its length on either side.
inline SparseGrowth GrowthFromZero(Neighbours leaves, Neighbours joins) {
  const int removed = BytesToBridge(BytesForZeros, leaves);
  return {.cut = 1 - removed, .joined = BytesToBridge(BytesForRanks, joins) - removed};
}

inline SparseGrowth GrowthFromRank(Neighbours leaves, Neighbours joins) {
  // Only the opcode that holds the register is cut, not the whole run.
  const std::size_t place = leaves.before % kMaxRankRun;
  return {.cut = (place > 0 ? 1 : 0) + (place < kMaxRankRun - 1 && leaves.after > 0 ? 1 : 0),
          .joined = BytesToBridge(BytesForRanks, joins) - BytesToBridge(BytesForRanks, leaves)};
}

struct Run {
  std::uint8_t rank;
  std::uint16_t length;
  bool is_long = false;
};

// Consumes one opcode. Its length is 0 if it is cut short.
inline Run TakeRun(std::string_view& code) {
  const auto take = [&] {
    const unsigned byte = static_cast<std::uint8_t>(code.front());
    code.remove_prefix(1);
    return byte;
  };
  const unsigned opcode = take();
  if (opcode >= kRankFlag) {
    return {static_cast<std::uint8_t>((opcode - kRankFlag) / kMaxRankRun + 1),
            static_cast<std::uint16_t>(opcode % kMaxRankRun + 1)};
  }
  if (opcode < kLongZerosFlag) return {0, static_cast<std::uint16_t>(opcode + 1)};
  if (code.empty()) return {0, 0, true};
  return {0, static_cast<std::uint16_t>(((opcode - kLongZerosFlag) << 8 | take()) + 1), true};
}

}  // namespace

SparseSpelling ReadSparse(std::string_view code, RegisterList& sorted) {
  if (ReadUsualSparse(code, sorted)) return SparseSpelling::kAsWritten;

  std::size_t covered = 0;
  bool is_as_written = true;
  int open_rank = -1;  // That of the last run, if its opcode could have said more.
  while (!code.empty()) {
    const Run run = TakeRun(code);
    if (run.length == 0 || covered + run.length > kRegisterCount) return SparseSpelling::kInvalid;
    if (run.rank == open_rank || (run.is_long && run.length <= kMaxShortZeros))
      is_as_written = false;
    open_rank = run.rank > 0 && run.length == kMaxRankRun ? -1 : run.rank;
    for (std::size_t i = 0; run.rank > 0 && i < run.length; ++i) {
      sorted.push_back({static_cast<std::uint16_t>(covered + i), run.rank});
    }
    covered += run.length;
  }
  if (covered != kRegisterCount) return SparseSpelling::kInvalid;
  return is_as_written ? SparseSpelling::kAsWritten : SparseSpelling::kOther;
}

std::string DescribeSparse(std::string_view code) {
  std::string text;
  while (!code.empty()) {
    const Run run = TakeRun(code);
    if (!text.empty()) text += ' ';
    text += run.rank > 0 ? fmt::format("v:{},{}", run.rank, run.length)
                         : fmt::format("{}:{}", run.is_long ? 'Z' : 'z', run.length);
  }
  return text;
}

SparseGrowth MeasureGrowth(const Registers& registers, Slot slot, Register r) {
  const Neighbours zeros = registers.ZerosAround(r.index, slot, kMaxShortZeros + 1);
  // Usually there are zeros on both sides, and so no more searching.
  const auto equals_around = [&](std::uint8_t rank) {
    return registers.EqualsAround({r.index, rank}, {zeros.before > 0 ? 0 : kRegisterCount,
                                                    zeros.after > 0 ? 0 : kRegisterCount});
  };
  const Neighbours joins = equals_around(r.rank);
  return slot.rank == 0 ? GrowthFromZero(zeros, joins)
                        : GrowthFromRank(equals_around(slot.rank), joins);
}

bool OutgrowsOnTheWay(const Ranks& before, const Ranks& after, std::size_t size,
                      std::size_t max_size) {
  // At each step the registers behind are those of `after`, and those ahead are those of `before`.
  std::size_t run_start = 0;  // Of the run that ends just behind.
  std::size_t run_end = 0;    // Of the run that starts just ahead.
  for (std::size_t index = 0, next = 1; index < kRegisterCount; ++index, ++next) {
    if (before[index] != after[index]) {
      run_end = std::max(run_end, next);
      while (run_end < kRegisterCount && before[run_end] == before[next]) ++run_end;
      const auto equals_around = [&](std::uint8_t rank) {
        return Neighbours{index > 0 && after[run_start] == rank ? index - run_start : 0,
                          next < kRegisterCount && before[next] == rank ? run_end - next : 0};
      };
      const Neighbours leaves = equals_around(before[index]);
      const Neighbours joins = equals_around(after[index]);
      const SparseGrowth growth =
          before[index] == 0 ? GrowthFromZero(leaves, joins) : GrowthFromRank(leaves, joins);
      if (growth.Passes(size, max_size)) return true;
      size += growth.joined;
    }
    if (after[index] != after[run_start]) run_start = index;
  }
  return false;
}

}  // namespace footfall::hll
