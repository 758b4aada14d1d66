#include <algorithm>
#include <array>
#include <cstring>

#include "sketch/hll/bits.h"
#include "sketch/hll/item_kernels.h"
#include "sketch/hll/sparse_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/sparse_read_kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "sketch/hll/vectors.h"

// A code is read as *pieces*. A piece is the four bytes that end with a rank's opcode, and so has
// that of the zeros before it too. The zeros at the end are given a made-up rank to go with.

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {
namespace {

constexpr std::size_t kMaxWordLanes = 16;
using WordTag = hn::CappedTag<std::int32_t, kMaxWordLanes>;
using Words = hn::Vec<WordTag>;
constexpr WordTag kWords;

HWY_INLINE Words Each(std::size_t value) {
  return hn::Set(kWords, static_cast<std::int32_t>(value));
}
HWY_INLINE Words WordsAt(const std::int32_t* from) { return hn::LoadU(kWords, from); }
HWY_INLINE Words MinusOneIf(hn::Mask<WordTag> mask) { return hn::VecFromMask(kWords, mask); }

// A register as a word has its index in the low half, and its rank in the next byte.
static_assert(sizeof(Register) == 4 && offsetof(Register, rank) == 2);
constexpr int kRankShift = 16;

constexpr std::size_t kMostUsualBytes = 4096;
constexpr std::size_t kMostPieces = kMostUsualBytes + 64;

// Lists where the opcodes of ranks are, in that many blocks of 64 bytes, and returns their number.
// In a row of bytes that look like the start of long zeros, every other one is. Adding one to a
// row's first bit clears the row, which tells the rows that start at even places from the rest.
std::size_t FindRankOpcodes(const std::uint8_t* code, std::size_t blocks, std::uint16_t* places) {
  constexpr std::uint64_t kEven = 0x5555555555555555;
  std::array<std::uint8_t, kMostPieces / 8> ranks;
  std::uint64_t carry = 0;  // 1 if the block starts with a second byte.
  for (std::size_t block = 0; block < blocks; ++block) {
    const auto flagged = [&](std::uint8_t flag) HWY_ATTR {
      return BitsWhere(code + 64 * block,
                       [flag](Bytes some) HWY_ATTR { return hn::TestBit(some, Splat(flag)); });
    };
    const std::uint64_t rank_like = flagged(kRankFlag);
    const std::uint64_t rows = flagged(kLongZerosFlag) & ~rank_like & ~carry;
    const std::uint64_t odd_rows = rows & (rows + (rows & ~(rows << 1) & kEven));
    const std::uint64_t firsts = (rows & kEven) ^ odd_rows;
    SetWordAt(ranks.data(), block, rank_like & ~(firsts << 1 | carry));
    carry = firsts >> 63;
  }
  return hll::ListOnes(std::span(ranks).first(8 * blocks), places);
}

// What each piece says.
struct Runs {
  std::array<std::int32_t, kMostPieces> firsts;  // A register's word, from the end of the last run.
  std::array<std::int32_t, kMostPieces> lengths;
};

// False unless WriteSparse would spell them so. It reads whole vectors, and the place before the
// first.
bool ReadPieces(std::span<const std::int32_t> pieces, const std::uint16_t* places, Runs& runs) {
  const hn::Rebind<std::uint16_t, WordTag> halves;
  Words faults = Each(0);
  for (std::size_t at = 0; at < pieces.size(); at += hn::Lanes(kWords)) {
    const Words piece = WordsAt(&pieces[at]);
    const Words size = hn::PromoteTo(
        kWords, hn::Sub(hn::LoadU(halves, places + at), hn::LoadU(halves, places + at - 1)));
    const Words opcode = hn::And(hn::ShiftRight<24>(piece), Each(0xff));
    const Words before = hn::And(hn::ShiftRight<16>(piece), Each(0xff));
    const auto has_zeros = hn::Gt(size, Each(1));
    const auto is_long = hn::Gt(size, Each(2));
    const Words high = hn::IfThenElseZero(
        is_long, hn::Xor(hn::And(piece, Each(0xff00)), Each(kLongZerosFlag << 8)));
    const Words zeros = hn::IfThenElseZero(has_zeros, hn::Add(hn::Or(high, before), Each(1)));
    const Words rank = hn::Sub(hn::ShiftRight<2>(opcode), Each(kRankFlag / kMaxRankRun - 1));
    hn::StoreU(hn::Or(zeros, hn::ShiftLeft<kRankShift>(rank)), kWords, &runs.firsts[at]);
    hn::StoreU(hn::Add(hn::And(opcode, Each(kMaxRankRun - 1)), Each(1)), kWords, &runs.lengths[at]);

    const auto two_runs = hn::Or(hn::Gt(size, Each(3)), hn::Gt(zeros, Each(kRegisterCount)));
    const auto could_be_short = hn::And(is_long, hn::Lt(zeros, Each(kMaxShortZeros + 1)));
    const auto same_rank =
        hn::AndNot(has_zeros, hn::Lt(hn::Xor(opcode, before), Each(kMaxRankRun)));
    faults = hn::Or(faults, MinusOneIf(hn::Or(hn::Or(two_runs, could_be_short), same_rank)));
  }
  return hn::AllTrue(kWords, hn::Eq(faults, Each(0)));
}

std::optional<std::size_t> ReadUsualSparse(std::string_view code, RegisterBuffer& sorted) {
  static_assert(kMostUsualBytes * kMaxRankRun <= kRegisterCount);
  if (code.size() >= kMostUsualBytes) return std::nullopt;
  // With room for the first piece before it, and the made-up rank and a block of zeros after it.
  std::array<std::uint8_t, 64 + kMostPieces> padded;
  std::uint8_t* bytes = &padded[64];
  std::fill_n(bytes - sizeof(std::int32_t), sizeof(std::int32_t), 0);
  std::memcpy(bytes, code.data(), code.size());
  std::fill_n(bytes + code.size(), 64, 0);
  bytes[code.size()] = 0xfc;

  std::array<std::uint16_t, 1 + kMostPieces> room;
  room[0] = UINT16_MAX;
  std::uint16_t* places = &room[1];
  const std::size_t count = FindRankOpcodes(bytes, code.size() / 64 + 1, places);
  if (count == 0 || places[count - 1] != code.size()) return std::nullopt;

  std::array<std::int32_t, kMostPieces> pieces;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < count; ++at) std::memcpy(&pieces[at], bytes + places[at] - 3, 4);
  for (std::size_t at = count; at < count + hn::Lanes(kWords); ++at) {  // Sound ones.
    pieces[at] = INT32_MIN;
    places[at] = static_cast<std::uint16_t>(places[at - 1] + 1);
  }
  Runs runs;
  if (!ReadPieces({pieces.data(), count}, places, runs)) return std::nullopt;

  // Every run is written as the longest, and the next overwrites what was too much.
  const hn::CappedTag<std::int32_t, kMaxRankRun> run;
  auto* next = reinterpret_cast<std::int32_t*>(sorted.data());
  std::int32_t covered = 0;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < count; ++at) {
    const std::int32_t first = runs.firsts[at];
    const std::int32_t length = runs.lengths[at];
    for (std::size_t i = 0; i < kMaxRankRun; i += hn::Lanes(run)) {
      hn::StoreU(hn::Add(hn::Set(run, covered + first), PositionsFrom(run, i)), run, next + i);
    }
    covered += (first & 0xffff) + length;
    next += length;
  }
  if (covered != kRegisterCount + 1) return std::nullopt;
  return next - 1 - reinterpret_cast<std::int32_t*>(sorted.data());
}

}  // namespace
}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace footfall::hll {

HWY_EXPORT(ReadUsualSparse);

std::optional<std::size_t> ReadUsualSparse(std::string_view code, RegisterBuffer& sorted) {
  return HWY_DYNAMIC_DISPATCH(ReadUsualSparse)(code, sorted);
}

}  // namespace footfall::hll
#endif
