#include <algorithm>
#include <array>
#include <cstring>

#include "base/check.h"
#include "sketch/hll/sparse_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/sparse_write_kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "sketch/hll/vectors.h"

// Each register is given all three bytes that it could need: a long opcode for its zeros, and the
// opcode of its rank. Shuffles then drop those that it does not, four registers at a time.

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {
namespace {

// How many of its bytes a register needs. A short opcode is the same as a long one's second byte.
enum Length : std::uint8_t { kInEarlierRun, kNoZeros, kShortZeros, kLongZeros };

// For the lengths of four registers, two bits each: the shuffle that picks their bytes, from the 8
// of their zeros and then those of their ranks.
alignas(16) constexpr auto kPicks = [] {
  std::array<std::array<std::uint8_t, 16>, 256> picks{};
  for (unsigned lengths = 0; lengths < picks.size(); ++lengths) {
    std::uint8_t* next = picks[lengths].data();
    const auto pick = [&](unsigned byte) { *next++ = static_cast<std::uint8_t>(byte); };
    for (unsigned i = 0; i < 4; ++i) {
      const unsigned length = lengths >> 2 * i & 3;
      if (length >= kLongZeros) pick(2 * i + 1);
      if (length >= kShortZeros) pick(2 * i);
      if (length >= kNoZeros) pick(8 + i);
    }
  }
  return picks;
}();

constexpr std::size_t kGroup = 32;  // Registers whose lengths fill a word.

// From the lengths of a group, a byte for each four registers: where their bytes end.
constexpr std::uint64_t EndsOf(std::uint64_t lengths) {
  const std::uint64_t twos = (lengths & 0x3333333333333333) + (lengths >> 2 & 0x3333333333333333);
  return ((twos + (twos >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101;
}

// The opcodes of a list of registers. Made-up ones follow, with a byte each, so that there are
// whole vectors, and the zeros at the end have a register to go with. Meant for the stack.
class Opcodes {
 public:
  explicit Opcodes(RegisterList& sorted)
      : size_((sorted.size() / kPadTo + 1) * kPadTo), made_up_(size_ - sorted.size()) {
    MakeUpRegisters(sorted);
    SpellZeros(sorted.indexes());
    FindRuns(sorted.ranks());
    while (!SpellRanks(sorted.ranks())) CutLongRuns();
  }

  std::size_t CountBytes() const;
  void WriteTo(std::span<char> code) const;

 private:
  static constexpr std::size_t kPadTo = std::max(kGroup, hn::MaxLanes(kBytes));
  template <typename Cell>
  struct alignas(64) Column : std::array<Cell, kRegisterCount + 2 * kMaxLanes> {};

  static void MakeUpRegisters(RegisterList& sorted);
  void SpellZeros(const std::uint16_t* indexes);
  void FindRuns(const std::uint8_t* ranks);
  bool SpellRanks(const std::uint8_t* ranks);
  void CutLongRuns();

  const std::size_t size_;
  const std::size_t made_up_;
  Column<std::int16_t> of_zeros_;
  Column<std::uint8_t> of_rank_;
  Column<std::uint8_t> distances_;  // From the register before, but at most 127.
  Column<std::uint8_t> in_run_;     // All ones if an earlier register's opcode has it too.
  std::array<std::uint64_t, (kRegisterCount + kPadTo) / kGroup> lengths_;
};

HWY_INLINE void Opcodes::MakeUpRegisters(RegisterList& sorted) {
  const hn::CappedTag<std::uint16_t, kPadTo> wide;
  sorted.indexes()[-1] = UINT16_MAX;
  sorted.ranks()[-1] = 0;
  for (std::size_t i = 0; i < kPadTo; i += hn::Lanes(wide))
    hn::StoreU(PositionsFrom(wide, kRegisterCount + i), wide, sorted.indexes() + sorted.size() + i);
  for (std::size_t i = 0; i < kPadTo; i += hn::Lanes(kBytes))
    Write(PositionsFrom(kBytes, kMaxRank + i), sorted.ranks() + sorted.size() + i);
}

HWY_INLINE void Opcodes::SpellZeros(const std::uint16_t* indexes) {
  const hn::CappedTag<std::int16_t, kPadTo> wide;
  const hn::Rebind<std::int8_t, decltype(wide)> narrow;
  const auto* const index = reinterpret_cast<const std::int16_t*>(indexes);
#pragma GCC unroll 2
  for (std::size_t at = 0, end = size_; at < end; at += hn::Lanes(wide)) {
    const auto distance = hn::Sub(hn::Load(wide, index + at), hn::LoadU(wide, index + at - 1));
    hn::Store(hn::Add(distance, hn::Set(wide, (kLongZerosFlag << 8) - 2)), wide, &of_zeros_[at]);
    hn::Store(hn::DemoteTo(narrow, distance), narrow,
              reinterpret_cast<std::int8_t*>(&distances_[at]));
  }
}

HWY_INLINE void Opcodes::FindRuns(const std::uint8_t* ranks) {
  for (std::size_t at = 0, end = size_; at < end; at += hn::Lanes(kBytes)) {
    const ByteMask same_rank = hn::Eq(Read(ranks + at), Read(ranks + at - 1));
    Write(AllOnesIf(hn::And(same_rank, hn::Eq(Read(&distances_[at]), Splat(1)))), &in_run_[at]);
  }
  std::fill_n(&in_run_[size_], kMaxRankRun, 0);
}

// False if a run is too long for one opcode.
HWY_INLINE bool Opcodes::SpellRanks(const std::uint8_t* ranks) {
  Bytes too_long = Splat(0);
  for (std::size_t first = 0, end = size_; first < end; first += kPadTo) {
    alignas(64) std::array<std::uint8_t, 2 * kPadTo> bits;  // Of the lengths, as a byte each.
    for (std::size_t i = 0; i < kPadTo; i += hn::Lanes(kBytes)) {
      const std::size_t at = first + i;
      Bytes opcode = hn::Add(hn::ShiftLeft<2>(Read(ranks + at)), Splat(kRankFlag - kMaxRankRun));
      Bytes goes_on = Splat(0xff);
#pragma GCC unroll 4
      for (std::size_t ahead = 1; ahead < kMaxRankRun; ++ahead) {
        goes_on = hn::And(goes_on, Read(&in_run_[at + ahead]));
        opcode = hn::Sub(opcode, goes_on);
      }
      const Bytes in_run = Read(&in_run_[at]);
      const Bytes has_zeros = AllOnesIf(IsOver(Read(&distances_[at]), 1));
      const Bytes is_long = AllOnesIf(IsOver(Read(&distances_[at]), kMaxShortZeros + 1));
      // The low bit of a Length. With hn::Not, GCC 12 makes invalid SVE2 code of it.
      const Bytes is_odd = AllOnesIf(hn::Eq(hn::Or(in_run, hn::Xor(has_zeros, is_long)), Splat(0)));
      too_long = hn::Or(too_long, hn::And(goes_on, in_run));
      Write(opcode, &of_rank_[at]);
      hn::StoreInterleaved2(is_odd, has_zeros, kBytes, &bits[2 * i]);
    }
    for (std::size_t i = 0; i < kPadTo; i += kGroup) {
      lengths_[(first + i) / kGroup] =
          BitsWhere(&bits[2 * i], [](Bytes some) HWY_ATTR { return hn::MaskFromVec(some); });
    }
  }
  return hn::AllTrue(kBytes, hn::Eq(too_long, Splat(0)));
}

void Opcodes::CutLongRuns() {
  for (std::size_t at = 0, first = 0; at < size_; ++at) {
    if (at - first == kMaxRankRun) in_run_[at] = 0;
    if (in_run_[at] == 0) first = at;
  }
}

HWY_INLINE std::size_t Opcodes::CountBytes() const {
  std::size_t size = 0;
  for (std::size_t first = 0; first < size_; first += kGroup)
    size += EndsOf(lengths_[first / kGroup]) >> 56;
  return size - made_up_;
}

// The stores' places are worked out, not looked up, or each would wait for a load.
HWY_INLINE void Opcodes::WriteTo(std::span<char> code) const {
  Column<std::uint8_t> bytes;
  std::uint8_t* end = bytes.data();
  for (std::size_t first = 0, size = size_; first < size; first += kGroup) {
    const std::uint64_t lengths = lengths_[first / kGroup];
    const std::uint64_t ends = EndsOf(lengths);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kGroup / 4; ++i) {
      PickFromHalves(reinterpret_cast<const std::uint8_t*>(&of_zeros_[first + 4 * i]),
                     &of_rank_[first + 4 * i], kPicks[lengths >> 8 * i & 0xff].data(),
                     end + (ends << 8 >> 8 * i & 0xff));
    }
    end += ends >> 56;
  }
  FOOTFALL_CHECK(end == bytes.data() + code.size() + made_up_);
  std::memcpy(code.data(), bytes.data(), code.size());
}

std::size_t SparseSize(RegisterList& sorted) { return Opcodes(sorted).CountBytes(); }

void WriteSparse(RegisterList& sorted, std::span<char> code) { Opcodes(sorted).WriteTo(code); }

}  // namespace
}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace footfall::hll {

HWY_EXPORT(SparseSize);
HWY_EXPORT(WriteSparse);

std::size_t SparseSize(RegisterList& sorted) { return HWY_DYNAMIC_DISPATCH(SparseSize)(sorted); }

void WriteSparse(RegisterList& sorted, std::span<char> code) {
  HWY_DYNAMIC_DISPATCH(WriteSparse)(sorted, code);
}

}  // namespace footfall::hll
#endif
