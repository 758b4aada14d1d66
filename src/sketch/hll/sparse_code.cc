#include "sketch/hll/sparse_code.h"

#include <algorithm>
#include <array>
#include <utility>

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

// Calls `use(zeros, rank, length)` for each opcode of a rank, with the number of zeros before it.
// Returns the number after the last.
template <typename Use>
std::size_t ForEachRankOpcode(std::span<const Register> sorted, Use use) {
  std::size_t covered = 0;
  while (!sorted.empty()) {
    const Register first = sorted.front();
    const auto continues = [&](std::size_t length) {  // One branch, as neighbours are commoner.
      return ((sorted[length].index ^ (first.index + length)) |
              (sorted[length].rank ^ first.rank)) == 0;
    };
    std::size_t length = 1;
    while (length < sorted.size() && continues(length) && length < kMaxRankRun) ++length;
    use(first.index - covered, first.rank, length);
    covered = first.index + length;
    sorted = sorted.subspan(length);
  }
  return kRegisterCount - covered;
}

// Writes a byte at `code` even for no zeros, and returns the opcode's end.
char* PutZeros(char* code, std::size_t length) {
  *code = static_cast<char>(kLongZerosFlag | (length - 1) >> 8);
  code += length > kMaxShortZeros ? 1 : 0;
  *code = static_cast<char>(length - 1);
  return code + (length > 0 ? 1 : 0);
}

struct Run {
  std::uint8_t rank;
  std::uint16_t length;
  bool is_long = false;
};

// What each opcode of one byte says. A table, since zeros and ranks come in no certain order.
constexpr auto kShortRuns = [] {
  std::array<Run, 256> runs{};
  for (unsigned opcode = 0; opcode < runs.size(); ++opcode) {
    const bool ranked = opcode >= kRankFlag;
    runs[opcode] = {static_cast<std::uint8_t>(ranked ? (opcode - kRankFlag) / kMaxRankRun + 1 : 0),
                    static_cast<std::uint16_t>((ranked ? opcode % kMaxRankRun : opcode) + 1)};
  }
  return runs;
}();

// Consumes one opcode. Its length is 0 if it is cut short.
inline Run TakeRun(std::string_view& code) {
  const auto take = [&] {
    const unsigned byte = static_cast<std::uint8_t>(code.front());
    code.remove_prefix(1);
    return byte;
  };
  const unsigned opcode = take();
  if ((opcode & (kRankFlag | kLongZerosFlag)) != kLongZerosFlag) return kShortRuns[opcode];
  if (code.empty()) return {0, 0, true};
  return {0, static_cast<std::uint16_t>(((opcode - kLongZerosFlag) << 8 | take()) + 1), true};
}

}  // namespace

std::size_t SparseSize(std::span<const Register> sorted) {
  std::size_t size = 0;
  const std::size_t last_zeros = ForEachRankOpcode(
      sorted,
      [&](std::size_t zeros, auto... /*rank_and_length*/) { size += BytesForZeros(zeros) + 1; });
  return size + BytesForZeros(last_zeros);
}

void WriteSparse(std::span<const Register> sorted, std::span<char> code) {
  char* next = code.data();
  const char* const end = next + code.size();
  const std::size_t last_zeros =
      ForEachRankOpcode(sorted, [&](std::size_t zeros, std::uint8_t rank, std::size_t length) {
        FOOTFALL_CHECK(BytesForZeros(zeros) < end - next);
        next = PutZeros(next, zeros);
        *next++ = static_cast<char>(kRankFlag | (rank - 1) << 2 | (length - 1));
      });
  FOOTFALL_CHECK(BytesForZeros(last_zeros) == end - next);
  if (last_zeros > 0) PutZeros(next, last_zeros);
}

std::optional<SparseContent> ReadSparse(std::string_view code) {
  // Room for a register from each opcode. An opcode that has more makes room for them.
  std::vector<Register> sorted(std::min(code.size(), kRegisterCount));
  std::size_t size = 0;
  std::size_t covered = 0;
  bool is_as_written = true;
  int open_rank = -1;  // That of the last run, if its opcode could have said more.
  while (!code.empty()) {
    const Run run = TakeRun(code);
    if (run.length == 0 || covered + run.length > kRegisterCount) return std::nullopt;
    if (run.rank == open_rank || (run.is_long && run.length <= kMaxShortZeros))
      is_as_written = false;
    open_rank = run.rank;
    sorted[size] = {static_cast<std::uint16_t>(covered), run.rank};
    size += run.rank > 0 ? 1 : 0;
    if (run.rank * (run.length - 1) != 0) {
      sorted.resize(sorted.size() + run.length - 1);
      for (std::size_t i = 1; i < run.length; ++i) {
        sorted[size++] = {static_cast<std::uint16_t>(covered + i), run.rank};
      }
      if (run.length == kMaxRankRun) open_rank = -1;
    }
    covered += run.length;
  }
  if (covered != kRegisterCount) return std::nullopt;
  sorted.resize(size);
  return SparseContent{std::move(sorted), is_as_written};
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
