#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "base/check.h"
#include "sketch/hll/sparse_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/sparse_write_kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "sketch/hll/vectors.h"

// Each register is given all the bytes that it could need, and shuffles then drop those that it
// does not. The zeros at the end of a code are given a made-up register to go with.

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
// byte each, so that there are whole groups. It takes 100 KB, and is meant for the stack, where
// only what is used costs anything.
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

// A register's *piece* is a word: the second and first bytes of a long opcode for its zeros, and
// the opcode of its rank. Its *shape* says which of those three are written:
//
//   0   2       no zeros
//   1           in an earlier register's run
//   2   0 2     short zeros, whose opcode is the same as the long one's second byte
//   3   1 0 2   long zeros
//
// This is the shuffle for the shapes of four pieces.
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
  const Halves low_bit =
      hn::Or(MinusOneIf(hn::Gt(zeros, EachHalf(kMaxShortZeros))), HalvesAt(&columns.in_run[at]));
  hn::StoreU(hn::Or(hn::IfThenElseZero(hn::Gt(zeros, EachHalf(0)), EachHalf(0xff00)),
                    hn::And(low_bit, EachHalf(0xff))),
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

}  // namespace
}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace footfall::hll {

HWY_EXPORT(SparseSize);
HWY_EXPORT(WriteSparse);

std::size_t SparseSize(std::span<const Register> sorted) {
  return HWY_DYNAMIC_DISPATCH(SparseSize)(sorted);
}

void WriteSparse(std::span<const Register> sorted, std::span<char> code) {
  HWY_DYNAMIC_DISPATCH(WriteSparse)(sorted, code);
}

}  // namespace footfall::hll
#endif
