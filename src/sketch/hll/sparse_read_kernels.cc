#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "sketch/hll/bits.h"
#include "sketch/hll/sparse_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/sparse_read_kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "sketch/hll/vectors.h"

// Every byte of a code is turned into a *step* from one register to the next, and shuffles drop
// the steps that do not count. A running sum of those that are left gives the indexes.
//
// The last byte of an opcode for zeros steps over them, to the first register of the run that
// follows. That run's own opcode takes a step for each of its other registers, so usually none.

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR  // Its one lane cannot be shuffled.
bool ReadUsualSparse(std::string_view /*code*/, RegisterList& /*sorted*/) { return false; }
#else
// Its top 5 bits are a rank less one, and the low 11 a number of zeros less one. So all ones there
// mean no zeros.
using Step = std::uint16_t;
constexpr int kZerosBits = 11;
constexpr std::uint8_t kHighZerosBits = (1 << (kZerosBits - 8)) - 1;

constexpr std::size_t kBlockBytes = 64;
// Each byte takes up to four steps, and those of a code and its padding must fit a list.
constexpr std::size_t kMostBytes = kRegisterCount / kMaxRankRun - 2 * kBlockBytes;

struct Block {
  alignas(64) std::array<Step, kBlockBytes> steps;
  std::array<std::uint8_t, kBlockBytes> times;  // How often each is taken.
};

// What a byte is follows from the three before it. That holds only because a code is turned down
// unless a rank follows all zeros: of two bytes in a row that look like the start of long zeros,
// the first then is. Returns the bytes that are unusual.
HWY_INLINE ByteMask ReadSteps(const std::uint8_t* code, Step* steps, std::uint8_t* times) {
  const auto looks_long = [code](int at)
                              HWY_ATTR { return IsOver(Read(code + at), kLongZerosFlag - 1); };
  const auto starts_long = [&](int at)
                               HWY_ATTR { return hn::AndNot(looks_long(at - 1), looks_long(at)); };
  const auto is_rank = [&](int at) HWY_ATTR {
    return hn::AndNot(starts_long(at - 1), IsUnder(Read(code + at), 0));
  };
  const Bytes before = Read(code - 1), byte = Read(code), after = Read(code + 1);
  const Bytes of_rank = AllOnesIf(is_rank(0));
  const Bytes of_long = AllOnesIf(starts_long(-1));
  const Bytes no_zeros = hn::Or(of_rank, AllOnesIf(starts_long(0)));

  const Bytes opcode = hn::IfThenElse(is_rank(0), byte, after);
  const Bytes high_zeros = hn::Or(of_rank, hn::And(of_long, before));
  hn::StoreInterleaved2(hn::Or(of_rank, byte),
                        hn::Or(hn::AndNot(Splat(kHighZerosBits), hn::Add(opcode, opcode)),
                               hn::And(Splat(kHighZerosBits), high_zeros)),
                        kBytes, reinterpret_cast<std::uint8_t*>(steps));
  const Bytes rest_of_run = hn::Sub(hn::And(byte, Splat(kMaxRankRun - 1)), AllOnesIf(is_rank(-1)));
  Write(hn::Or(hn::And(of_rank, rest_of_run), hn::AndNot(no_zeros, Splat(1))), times);

  const auto lacks_rank = hn::AndNot(hn::MaskFromVec(no_zeros), IsOver(after, -1));
  const auto same_rank =
      hn::And(hn::And(is_rank(-1), is_rank(0)), IsUnder(hn::Xor(before, byte), kMaxRankRun));
  const auto could_be_short =
      hn::Eq(hn::Or(before, hn::ShiftRight<6>(byte)), Splat(kLongZerosFlag));
  const auto too_long = IsOver(before, kLongZerosFlag + kHighZerosBits - 1);
  // As vectors, because GCC 12 loses half the lanes of these two masks on 256-bit SVE.
  const Bytes odd_length = hn::Or(AllOnesIf(could_be_short), AllOnesIf(too_long));
  return hn::Or(hn::Or(lacks_rank, same_rank), hn::MaskFromVec(hn::And(of_long, odd_length)));
}

// For each byte, the shuffle that keeps those of eight steps whose bits are set.
alignas(16) constexpr auto kKeepSteps = [] {
  std::array<std::array<std::uint8_t, 16>, 256> picks{};
  for (unsigned bits = 0; bits < picks.size(); ++bits) {
    for (std::uint8_t byte = 0, kept = 0; byte < 16; ++byte) {
      if ((bits >> byte / sizeof(Step) & 1) != 0) picks[bits][kept++] = byte;
    }
  }
  return picks;
}();

// Returns the end of the steps that it has written. It may write eight more.
HWY_INLINE Step* TakeSteps(const Block& block, Step* out) {
  const auto taken_over = [&](std::int8_t times) HWY_ATTR {
    return BitsWhere(block.times.data(), [=](Bytes some) HWY_ATTR { return IsOver(some, times); });
  };
  const std::uint64_t taken = taken_over(0);
  Step* end = out;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < kBlockBytes; at += 8) {
    PickBytes<16>(reinterpret_cast<const std::uint8_t*>(&block.steps[at]),
                  kKeepSteps[taken >> at & 0xff].data(), reinterpret_cast<std::uint8_t*>(end));
    end += hwy::PopCount(taken >> at & 0xff);
  }
  // About one step in 300 is taken again.
  for (std::uint64_t again = taken_over(1); again != 0;) {
    const std::size_t at = std::bit_width(again) - 1;
    Step* const first = out + hwy::PopCount(taken & MaskBelow(at));
    for (int i = 1; i < block.times[at]; ++i, ++end) std::copy_backward(first, end, end + 1);
    again &= MaskBelow(at);
  }
  return end;
}

// It reads and writes whole vectors. The indexes stop rising before they would wrap round.
void AddUpSteps(std::span<const Step> steps, RegisterList& sorted) {
  const hn::CappedTag<std::uint16_t, HWY_ARCH_X86 ? 16 : 8> tag;
  const auto last_of_eight = hn::Set(tag, 0x0f0e);  // Picks the bytes of the eighth lane.
  auto covered = hn::Zero(tag);
  for (std::size_t at = 0; at < steps.size(); at += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, &steps[at]);
    // A step covers its zeros and one register.
    auto sums = hn::And(hn::Add(some, hn::Set(tag, 2)), hn::Set(tag, (1 << kZerosBits) - 1));
    sums = hn::Add(sums, hn::ShiftLeftLanes<1>(tag, sums));
    sums = hn::Add(sums, hn::ShiftLeftLanes<2>(tag, sums));
    sums = hn::Add(sums, hn::ShiftLeftLanes<4>(tag, sums));
    auto total = hn::TableLookupBytes(sums, last_of_eight);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2  // Those shifts keep to each half of a vector.
    sums = hn::Add(sums, hn::ConcatLowerLower(tag, total, hn::Zero(tag)));
    total = hn::Add(total, hn::SwapAdjacentBlocks(total));
#endif
    hn::Store(hn::Sub(hn::SaturatedAdd(covered, sums), hn::Set(tag, 1)), tag,
              sorted.indexes() + at);
    WriteLowBytes(tag, hn::Add(hn::ShiftRight<kZerosBits>(some), hn::Set(tag, 1)),
                  sorted.ranks() + at);
    covered = hn::SaturatedAdd(covered, total);
  }
}

// Made-up registers of two ranks in turn follow the code. They fill the last block, and show where
// the code has ended.
constexpr auto kMadeUp = [] {
  std::array<std::uint8_t, 2 * kBlockBytes> opcodes{};
  for (std::size_t i = 0; i < opcodes.size(); ++i) opcodes[i] = i % 2 == 0 ? 0xfc : 0xf8;
  return opcodes;
}();

bool ReadUsualSparse(std::string_view code, RegisterList& sorted) {
  if (code.size() > kMostBytes) return false;
  alignas(64) std::array<std::uint8_t, kBlockBytes + kMostBytes + kMadeUp.size()> padded;
  std::uint8_t* const bytes = &padded[kBlockBytes];
  std::copy_n(kMadeUp.data(), 4, bytes - 4);
  std::memcpy(bytes, code.data(), code.size());
  std::ranges::copy(kMadeUp, bytes + code.size());

  std::array<Step, kRegisterCount> steps;
  Step* end = steps.data();
  ByteMask unusual = hn::FirstN(kBytes, 0);
  std::size_t read = 0;
  for (; read < code.size() + 2; read += kBlockBytes) {
    Block block;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kBlockBytes; i += hn::Lanes(kBytes))
      unusual = hn::Or(unusual, ReadSteps(bytes + read + i, &block.steps[i], &block.times[i]));
    end = TakeSteps(block, end);
  }
  const std::size_t taken = end - steps.data();
  const std::size_t made_up = read - code.size();
  if (!hn::AllFalse(kBytes, unusual) || taken < made_up) return false;

  std::fill_n(end, 16, 0);
  AddUpSteps({steps.data(), taken}, sorted);
  // Long zeros that are cut short take the first made-up opcode for their second byte.
  const std::size_t size = taken - made_up;
  if (sorted[size].index != kRegisterCount || sorted[size + 1].index != kRegisterCount + 1)
    return false;
  sorted.resize(size);
  return true;
}
#endif

}  // namespace
}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace footfall::hll {

HWY_EXPORT(ReadUsualSparse);

bool ReadUsualSparse(std::string_view code, RegisterList& sorted) {
  return HWY_DYNAMIC_DISPATCH(ReadUsualSparse)(code, sorted);
}

}  // namespace footfall::hll
#endif
