#include "sketch/hll/sparse_kernels.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "base/check.h"
#include "sketch/hll/bits.h"
#include "sketch/hll/item_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/sparse_kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "sketch/hll/vectors.h"

// Both ways go through *pieces*. A piece is a word with the opcode of a rank, and that of the zeros
// before it, if there are any. The zeros at the end of a code are given a made-up rank to go with.

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {
namespace {

constexpr std::size_t kMaxHalfLanes = 16;
using HalfTag = hn::CappedTag<std::int16_t, kMaxHalfLanes>;
using Halves = hn::Vec<HalfTag>;
constexpr HalfTag kHalves;

HWY_INLINE Halves EachHalf(std::size_t value) {
  return hn::Set(kHalves, static_cast<std::int16_t>(value));
}
HWY_INLINE Halves HalvesAt(const std::int16_t* from) { return hn::LoadU(kHalves, from); }
HWY_INLINE Halves MinusOneIf(hn::Mask<HalfTag> mask) { return hn::VecFromMask(kHalves, mask); }

// A list of registers, with what a writer has to know of each. Made-up ones follow, which have a
// byte each, so that there are whole groups.
struct Columns {
  static constexpr std::size_t kGroup = 32;
  static constexpr std::size_t kMargin = 2 * kGroup;
  using Column = std::array<std::int16_t, kRegisterCount + 2 * kMargin>;

  explicit Columns(std::span<const Register> sorted);
  const std::int16_t* ranks() const { return &ranks_with_margin[kMargin]; }

  std::size_t size;
  std::size_t made_up;
  alignas(64) Column ranks_with_margin;
  Column zeros;   // Before the register.
  Column in_run;  // -1 if the opcode of an earlier register has it too.
};

Columns::Columns(std::span<const Register> sorted)
    : size((sorted.size() / kGroup + 1) * kGroup), made_up(size - sorted.size()) {
  alignas(64) Column indexes_with_margin;
  std::int16_t* const index = &indexes_with_margin[kMargin];
  std::int16_t* const rank = &ranks_with_margin[kMargin];
  std::fill_n(index - kMaxRankRun, kMaxRankRun, -1);
  std::fill_n(rank - kMaxRankRun, kMaxRankRun, 0);
  ReadRegisters(sorted, [&](auto tag, std::size_t first, auto indexes, auto some) HWY_ATTR {
    const hn::RebindToSigned<decltype(tag)> signed_tag;
    hn::StoreU(hn::BitCast(signed_tag, indexes), signed_tag, index + first);
    hn::StoreU(hn::BitCast(signed_tag, some), signed_tag, rank + first);
  });
  for (std::size_t i = 0; i < kMargin; i += hn::Lanes(kHalves)) {
    hn::StoreU(PositionsFrom(kHalves, kRegisterCount + i), kHalves, index + sorted.size() + i);
    hn::StoreU(PositionsFrom(kHalves, kMaxRank + i), kHalves, rank + sorted.size() + i);
  }

  // Zero for a register that is just `back` places after that one, and has its rank.
  const auto difference = [&](std::size_t at, std::size_t back) HWY_ATTR {
    return hn::Or(
        hn::Sub(hn::Sub(HalvesAt(index + at), EachHalf(back)), HalvesAt(index + at - back)),
        hn::Xor(HalvesAt(rank + at), HalvesAt(rank + at - back)));
  };
  Halves too_long = EachHalf(0);
  for (std::size_t at = 0, end = size + kMaxRankRun; at < end; at += hn::Lanes(kHalves)) {
    const Halves gap =
        hn::Sub(hn::Sub(HalvesAt(index + at), EachHalf(1)), HalvesAt(index + at - 1));
    const Halves joins = MinusOneIf(hn::Eq(difference(at, 1), EachHalf(0)));
    too_long = hn::Or(too_long,
                      hn::And(joins, MinusOneIf(hn::Eq(difference(at, kMaxRankRun), EachHalf(0)))));
    hn::StoreU(gap, kHalves, &zeros[at]);
    hn::StoreU(joins, kHalves, &in_run[at]);
  }
  if (hn::AllTrue(kHalves, hn::Eq(too_long, EachHalf(0)))) return;
  for (std::size_t at = 0, first = 0; at < size; ++at) {
    if (at - first == kMaxRankRun) in_run[at] = 0;
    if (in_run[at] == 0) first = at;
  }
}

std::size_t SparseSize(std::span<const Register> sorted) {
  const Columns columns(sorted);
  Halves more = EachHalf(0);  // Than a byte for each.
  for (std::size_t at = 0; at < columns.size; at += hn::Lanes(kHalves)) {
    const Halves zeros = HalvesAt(&columns.zeros[at]);
    more = hn::Sub(hn::Add(more, HalvesAt(&columns.in_run[at])),
                   hn::Add(MinusOneIf(hn::Gt(zeros, EachHalf(0))),
                           MinusOneIf(hn::Gt(zeros, EachHalf(kMaxShortZeros)))));
  }
  std::array<std::int16_t, kMaxHalfLanes> each{};
  hn::StoreU(more, kHalves, each.data());
  return std::accumulate(each.begin(), each.end(), sorted.size());
}

// A writer's piece has the two bytes of long zeros, low byte first, and then the rank. Its *shape*
// is two bits: whether it has zeros, and below that whether they are long, or else it is in a run.
// For the shapes of four pieces, this says which of their bytes are written.
struct Picks {
  alignas(16) std::array<std::array<std::uint8_t, 16>, 256> bytes;
  std::array<std::uint8_t, 256> counts;
};
constexpr Picks kPicks = [] {
  constexpr std::array<std::string_view, 4> kBytesOfShape = {"2", "", "02", "102"};
  Picks picks{};
  for (unsigned shapes = 0; shapes < 256; ++shapes) {
    for (unsigned piece = 0; piece < 4; ++piece) {
      for (const char byte : kBytesOfShape[shapes >> 2 * piece & 3])
        picks.bytes[shapes][picks.counts[shapes]++] =
            static_cast<std::uint8_t>(4 * piece + byte - '0');
    }
  }
  return picks;
}();

// Each bit of a shape is a byte here.
HWY_INLINE void MakePieces(const Columns& columns, std::size_t at, std::int16_t* pieces,
                           std::int16_t* shapes) {
  Halves opcode =
      hn::Add(hn::ShiftLeft<2>(HalvesAt(columns.ranks() + at)), EachHalf(kRankFlag - kMaxRankRun));
  Halves goes_on = EachHalf(UINT16_MAX);
#pragma GCC unroll 4
  for (std::size_t ahead = 1; ahead < kMaxRankRun; ++ahead) {
    goes_on = hn::And(goes_on, HalvesAt(&columns.in_run[at + ahead]));
    opcode = hn::Sub(opcode, goes_on);
  }
  const Halves zeros = HalvesAt(&columns.zeros[at]);
  const Halves is_odd =
      hn::Or(MinusOneIf(hn::Gt(zeros, EachHalf(kMaxShortZeros))), HalvesAt(&columns.in_run[at]));
  hn::StoreU(hn::Or(hn::IfThenElseZero(hn::Gt(zeros, EachHalf(0)), EachHalf(0xff00)),
                    hn::And(is_odd, EachHalf(0xff))),
             kHalves, shapes);
  const hn::RebindToUnsigned<HalfTag> bits;
  hn::StoreInterleaved2(hn::BitCast(bits, hn::Add(zeros, EachHalf((kLongZerosFlag << 8) - 1))),
                        hn::BitCast(bits, opcode), bits, reinterpret_cast<std::uint16_t*>(pieces));
}

// Returns how many of the bytes count. It may write 16 more.
HWY_INLINE std::size_t WriteGroup(const Columns& columns, std::size_t first, std::uint8_t* out) {
  alignas(64) std::array<std::int16_t, 2 * Columns::kGroup> pieces;
  alignas(64) std::array<std::int16_t, Columns::kGroup> shapes;
#pragma GCC unroll 2
  for (std::size_t i = 0; i < Columns::kGroup; i += hn::Lanes(kHalves))
    MakePieces(columns, first + i, &pieces[2 * i], &shapes[i]);
  const std::uint64_t all = BitsWhere(reinterpret_cast<const std::uint8_t*>(shapes.data()),
                                      [](Bytes some) HWY_ATTR { return hn::MaskFromVec(some); });
  std::size_t size = 0;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < 8; ++i) {
    const std::size_t four = all >> 8 * i & 0xff;
    PickBytes<16>(reinterpret_cast<const std::uint8_t*>(&pieces[8 * i]), kPicks.bytes[four].data(),
                  out + size);
    size += kPicks.counts[four];
  }
  return size;
}

void WriteSparse(std::span<const Register> sorted, std::span<char> code) {
  const Columns columns(sorted);
  std::array<std::uint8_t, kRegisterCount + Columns::kMargin> bytes;
  std::size_t size = 0;
  for (std::size_t first = 0; first < columns.size; first += Columns::kGroup)
    size += WriteGroup(columns, first, &bytes[size]);
  FOOTFALL_CHECK(size == code.size() + columns.made_up);
  std::memcpy(code.data(), bytes.data(), code.size());
}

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

// What each piece says. A reader's piece is the four bytes of the code that end with the rank.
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

HWY_EXPORT(SparseSize);
HWY_EXPORT(WriteSparse);
HWY_EXPORT(ReadUsualSparse);

std::size_t SparseSize(std::span<const Register> sorted) {
  return HWY_DYNAMIC_DISPATCH(SparseSize)(sorted);
}

void WriteSparse(std::span<const Register> sorted, std::span<char> code) {
  HWY_DYNAMIC_DISPATCH(WriteSparse)(sorted, code);
}

std::optional<std::size_t> ReadUsualSparse(std::string_view code, RegisterBuffer& sorted) {
  return HWY_DYNAMIC_DISPATCH(ReadUsualSparse)(code, sorted);
}

}  // namespace footfall::hll
#endif
