#include "sketch/hll/sparse_code.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/check.h"

namespace footfall::hll {
namespace {

constexpr unsigned kRankFlag = 0x80;
constexpr unsigned kLongZerosFlag = 0x40;
constexpr std::size_t kMaxShortZeros = 64;
constexpr std::size_t kMaxRankRun = 4;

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

// Calls `zeros(length)` and `ranks(rank, length)` for the opcodes in turn. Zeros come first, last
// and between any two ranks, even if there are none.
template <typename Zeros, typename Ranked>
void ForEachOpcode(std::span<const Register> sorted, Zeros zeros, Ranked ranks) {
  std::size_t covered = 0;
  while (!sorted.empty()) {
    const Register first = sorted.front();
    const std::size_t longest = std::min(kMaxRankRun, sorted.size());
    std::size_t length = 1;
    while (length < longest && sorted[length].index == first.index + length &&
           sorted[length].rank == first.rank) {
      ++length;
    }
    zeros(first.index - covered);
    ranks(first.rank, length);
    covered = first.index + length;
    sorted = sorted.subspan(length);
  }
  zeros(kRegisterCount - covered);
}

struct Run {
  std::uint8_t rank;
  std::size_t length;
  bool is_long = false;
};

// Consumes one opcode. Empty if it is cut short.
inline std::optional<Run> TakeRun(std::string_view& code) {
  const auto take = [&] {
    const unsigned byte = static_cast<std::uint8_t>(code.front());
    code.remove_prefix(1);
    return byte;
  };
  const unsigned opcode = take();
  if (opcode >= kRankFlag) {
    return Run{static_cast<std::uint8_t>((opcode - kRankFlag) / kMaxRankRun + 1),
               opcode % kMaxRankRun + 1};
  }
  if (opcode < kLongZerosFlag) return Run{0, opcode + 1};
  if (code.empty()) return std::nullopt;
  return Run{0, ((opcode - kLongZerosFlag) << 8 | take()) + 1, true};
}

}  // namespace

std::size_t SparseSize(std::span<const Register> sorted) {
  std::size_t size = 0;
  ForEachOpcode(
      sorted, [&](std::size_t length) { size += BytesForZeros(length); },
      [&](std::uint8_t /*rank*/, std::size_t /*length*/) { ++size; });
  return size;
}

void WriteSparse(std::span<const Register> sorted, std::span<char> code) {
  std::size_t size = 0;
  const auto put = [&](std::size_t byte) {
    FOOTFALL_CHECK(size < code.size());
    code[size++] = static_cast<char>(byte);
  };
  ForEachOpcode(
      sorted,
      [&](std::size_t length) {
        if (length > kMaxShortZeros) put(kLongZerosFlag | (length - 1) >> 8);
        if (length > 0) put(length - 1);
      },
      [&](std::uint8_t rank, std::size_t length) {
        put(kRankFlag | (rank - 1) << 2 | (length - 1));
      });
  FOOTFALL_CHECK(size == code.size());
}

std::optional<std::vector<Register>> ReadSparse(std::string_view code) {
  std::vector<Register> sorted;
  sorted.reserve(std::min(code.size(), kRegisterCount));
  std::size_t covered = 0;
  while (!code.empty()) {
    const std::optional<Run> run = TakeRun(code);
    if (!run || covered + run->length > kRegisterCount) return std::nullopt;
    for (std::size_t i = 0; run->rank > 0 && i < run->length; ++i) {
      sorted.push_back({static_cast<std::uint16_t>(covered + i), run->rank});
    }
    covered += run->length;
  }
  if (covered != kRegisterCount) return std::nullopt;
  return sorted;
}

std::string DescribeSparse(std::string_view code) {
  std::string text;
  while (!code.empty()) {
    const Run run = TakeRun(code).value();
    if (!text.empty()) text += ' ';
    text += run.rank > 0 ? fmt::format("v:{},{}", run.rank, run.length)
                         : fmt::format("{}:{}", run.is_long ? 'Z' : 'z', run.length);
  }
  return text;
}

SparseGrowth MeasureGrowth(const Registers& registers, Slot slot, Register r) {
  const Neighbours zeros = registers.ZerosAround(r.index, slot, kMaxShortZeros + 1);
  const bool alone = zeros.before > 0 && zeros.after > 0;  // The usual case: no more searching.
  const auto equals_around = [&](std::uint8_t rank) {
    return alone ? Neighbours{} : registers.EqualsAround({r.index, rank});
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
