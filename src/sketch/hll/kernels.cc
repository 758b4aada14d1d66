#include "sketch/hll/kernels.h"

#include <algorithm>
#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kMaxLanes = 64;  // So that a mask fits in a word.
constexpr std::size_t kHalf = kRegisterCount / 2;
using ByteTag = hn::CappedTag<std::uint8_t, kMaxLanes>;
using Bytes = hn::Vec<ByteTag>;
constexpr ByteTag kBytes;

HWY_INLINE Bytes Splat(std::uint8_t value) { return hn::Set(kBytes, value); }
HWY_INLINE Bytes Read(const std::uint8_t* from) { return hn::LoadU(kBytes, from); }
HWY_INLINE void Write(Bytes bytes, std::uint8_t* to) { hn::StoreU(bytes, kBytes, to); }

HWY_INLINE std::uint64_t BitsOf(hn::Mask<ByteTag> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(kBytes, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

std::uint8_t LowestRank(const Ranks& ranks) {
  const std::size_t lanes = hn::Lanes(kBytes);
  Bytes lowest = Splat(kMaxRank);
  for (std::size_t i = 0; i < kHalf; i += lanes) {
    lowest = hn::Min(lowest, hn::Min(Read(&ranks[i]), Read(&ranks[i + kHalf])));
  }
  std::array<std::uint8_t, kMaxLanes> each{};
  Write(lowest, each.data());
  return *std::min_element(each.begin(), each.begin() + lanes);
}

#if HWY_TARGET != HWY_SCALAR  // Its one lane cannot hold a table.
// Nearly every rank is within 14 of the lowest. Those weigh 2^(14 - offset) times the last of
// them, which two tables give as a high and a low byte. The few others are added one at a time.
Survey SurveyByTable(const Ranks& ranks, std::uint8_t lowest) {
  alignas(16) static constexpr std::uint8_t kHighByte[16] = {64, 32, 16, 8, 4, 2, 1};
  alignas(16) static constexpr std::uint8_t kLowByte[16] = {0,  0,  0,  0, 0, 0, 0, 128,
                                                            64, 32, 16, 8, 4, 2, 1};
  const hn::Repartition<std::uint64_t, ByteTag> words;
  const Bytes high_table = hn::LoadDup128(kBytes, kHighByte);
  const Bytes low_table = hn::LoadDup128(kBytes, kLowByte);

  Tally tally;
  std::size_t at_lowest = 0;
  auto high = hn::Zero(words);
  auto low = hn::Zero(words);
  for (std::size_t i = 0; i < kRegisterCount; i += hn::Lanes(kBytes)) {
    const Bytes offsets = hn::Min(hn::Sub(Read(&ranks[i]), Splat(lowest)), Splat(kMaxNibble));
    high = hn::Add(high, hn::SumsOf8(hn::TableLookupBytes(high_table, offsets)));
    low = hn::Add(low, hn::SumsOf8(hn::TableLookupBytes(low_table, offsets)));
    at_lowest += hn::CountTrue(kBytes, hn::Eq(offsets, Splat(0)));
    std::uint64_t others = BitsOf(hn::Eq(offsets, Splat(kMaxNibble)));
    for (; HWY_UNLIKELY(others != 0); others &= others - 1) {
      tally.Add(ranks[i + std::countr_zero(others)]);
    }
  }

  std::uint64_t sum = hn::GetLane(hn::SumOfLanes(words, hn::Add(hn::ShiftLeft<8>(high), low)));
  if (lowest == 0) {  // Empty registers are counted, not weighed.
    tally.zeros = static_cast<std::uint32_t>(at_lowest);
    sum -= at_lowest << (kMaxNibble - 1);
  }
  tally.weight += sum * Tally::WeightOf(static_cast<std::uint8_t>(lowest + kMaxNibble - 1));
  return {tally, lowest, static_cast<std::uint32_t>(at_lowest)};
}
#endif

Survey SurveyRanks(const Ranks& ranks) {
  Survey survey{.lowest = LowestRank(ranks)};
#if HWY_TARGET != HWY_SCALAR
  if (survey.lowest + kMaxNibble - 1 <= Tally::kMaxExactRank) {
    return SurveyByTable(ranks, survey.lowest);
  }
#endif
  for (const std::uint8_t rank : ranks) {
    survey.tally.Add(rank);
    survey.at_lowest += rank == survey.lowest ? 1 : 0;
  }
  return survey;
}

// Marks the matches in a bitmap first, which sizes the list and then skips 64 misses at a time.
std::vector<Register> ListAtLeast(const Ranks& ranks, std::uint8_t threshold) {
  std::array<std::uint64_t, kRegisterCount / 64> bitmap;
  std::size_t matches = 0;
  for (std::size_t word = 0; word < bitmap.size(); ++word) {
    std::uint64_t bits = 0;
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(kBytes)) {
      const Bytes some = Read(&ranks[64 * word + bit]);
      bits |= BitsOf(hn::Eq(hn::Max(some, Splat(threshold)), some)) << bit;
    }
    bitmap[word] = bits;
    matches += hwy::PopCount(bits);
  }

  std::vector<Register> list(matches);
  auto next = list.begin();
  for (std::size_t word = 0; word < bitmap.size(); ++word) {
    for (std::uint64_t bits = bitmap[word]; bits != 0; bits &= bits - 1) {
      const auto index = static_cast<std::uint16_t>(64 * word + std::countr_zero(bits));
      *next++ = {index, ranks[index]};
    }
  }
  return list;
}

// An offset from the higher base weighs 2^(15 - offset) times the last, as a high and a low byte.
std::optional<Tally> TallyOfHigher([[maybe_unused]] NibbleSource a,
                                   [[maybe_unused]] NibbleSource b) {
#if HWY_TARGET == HWY_SCALAR
  return std::nullopt;
#else
  if (a.base < b.base) std::swap(a, b);
  if (a.base + kMaxNibble > Tally::kMaxExactRank) return std::nullopt;
  alignas(16) static constexpr std::uint8_t kHighByte[16] = {128, 64, 32, 16, 8, 4, 2, 1};
  alignas(16) static constexpr std::uint8_t kLowByte[16] = {0,   0,  0,  0,  0, 0, 0, 0,
                                                            128, 64, 32, 16, 8, 4, 2, 1};
  const hn::Repartition<std::uint64_t, ByteTag> words;
  const Bytes high_table = hn::LoadDup128(kBytes, kHighByte);
  const Bytes low_table = hn::LoadDup128(kBytes, kLowByte);
  const Bytes lag = Splat(static_cast<std::uint8_t>(a.base - b.base));

  std::size_t zeros = 0;
  auto high = hn::Zero(words);
  auto low = hn::Zero(words);
  for (std::size_t i = 0; i < kHalf; i += hn::Lanes(kBytes)) {
    const Bytes of_a = Read(a.nibbles->data() + i);
    const Bytes of_b = Read(b.nibbles->data() + i);
    const Bytes first = hn::Max(hn::And(of_a, Splat(kMaxNibble)),
                                hn::SaturatedSub(hn::And(of_b, Splat(kMaxNibble)), lag));
    const Bytes second =
        hn::Max(hn::ShiftRight<4>(of_a), hn::SaturatedSub(hn::ShiftRight<4>(of_b), lag));
    high = hn::Add(high, hn::Add(hn::SumsOf8(hn::TableLookupBytes(high_table, first)),
                                 hn::SumsOf8(hn::TableLookupBytes(high_table, second))));
    low = hn::Add(low, hn::Add(hn::SumsOf8(hn::TableLookupBytes(low_table, first)),
                               hn::SumsOf8(hn::TableLookupBytes(low_table, second))));
    if (a.base == 0)
      zeros += hn::CountTrue(kBytes, hn::Eq(first, Splat(0))) +
               hn::CountTrue(kBytes, hn::Eq(second, Splat(0)));
  }

  // Empty registers are counted, not weighed.
  const std::uint64_t sum =
      hn::GetLane(hn::SumOfLanes(words, hn::Add(hn::ShiftLeft<8>(high), low))) -
      (zeros << kMaxNibble);
  return Tally{.weight = sum * Tally::WeightOf(static_cast<std::uint8_t>(a.base + kMaxNibble)),
               .zeros = static_cast<std::uint32_t>(zeros)};
#endif
}

HWY_INLINE void RaisePair(Bytes nibbles, Bytes base, Bytes& low, Bytes& high) {
  low = hn::Max(low, hn::Add(hn::And(nibbles, Splat(kMaxNibble)), base));
  high = hn::Max(high, hn::Add(hn::ShiftRight<4>(nibbles), base));
}

// A tile of four vectors of ranks stays in registers while every source passes over it.
void RaiseToNibbles(std::span<const NibbleSource> sources, Ranks& ranks) {
  const std::size_t lanes = hn::Lanes(kBytes);
  for (std::size_t i = 0; i < kHalf; i += 2 * lanes) {
    std::uint8_t* low = &ranks[i];
    std::uint8_t* high = &ranks[i + kHalf];
    Bytes low0 = Read(low);
    Bytes low1 = Read(low + lanes);
    Bytes high0 = Read(high);
    Bytes high1 = Read(high + lanes);
    for (const NibbleSource& source : sources) {
      const std::uint8_t* nibbles = source.nibbles->data() + i;
      const Bytes base = Splat(source.base);
      RaisePair(Read(nibbles), base, low0, high0);
      RaisePair(Read(nibbles + lanes), base, low1, high1);
    }
    Write(low0, low);
    Write(low1, low + lanes);
    Write(high0, high);
    Write(high1, high + lanes);
  }
}

// The two halves of the ranks become the two halves of each byte.
void PackNibbles(const Ranks& ranks, std::uint8_t base, Nibbles& nibbles) {
  for (std::size_t i = 0; i < kHalf; i += hn::Lanes(kBytes)) {
    const Bytes low = hn::Min(hn::Sub(Read(&ranks[i]), Splat(base)), Splat(kMaxNibble));
    const Bytes high = hn::Min(hn::Sub(Read(&ranks[i + kHalf]), Splat(base)), Splat(kMaxNibble));
    Write(hn::Or(low, hn::ShiftLeft<4>(high)), &nibbles[i]);
  }
}

// Four registers a, b, c and d make three bytes: bbaaaaaa ccccbbbb ddddddcc. Interleaved loads and
// stores give each of the seven a vector of its own.
void PackSixBits(const Ranks& ranks, std::uint8_t* bytes) {
  for (std::size_t group = 0; group < kRegisterCount / 4; group += hn::Lanes(kBytes)) {
    Bytes a, b, c, d;
    hn::LoadInterleaved4(kBytes, &ranks[4 * group], a, b, c, d);
    hn::StoreInterleaved3(
        hn::Or(a, hn::ShiftLeft<6>(b)), hn::Or(hn::ShiftRight<2>(b), hn::ShiftLeft<4>(c)),
        hn::Or(hn::ShiftRight<4>(c), hn::ShiftLeft<2>(d)), kBytes, bytes + 3 * group);
  }
}

// The inverse of PackSixBits.
void UnpackSixBits(const std::uint8_t* bytes, Ranks& ranks) {
  const Bytes six_bits = Splat(kMaxRank);
  for (std::size_t group = 0; group < kRegisterCount / 4; group += hn::Lanes(kBytes)) {
    Bytes x, y, z;
    hn::LoadInterleaved3(kBytes, bytes + 3 * group, x, y, z);
    hn::StoreInterleaved4(hn::And(x, six_bits),
                          hn::And(hn::Or(hn::ShiftRight<6>(x), hn::ShiftLeft<2>(y)), six_bits),
                          hn::And(hn::Or(hn::ShiftRight<4>(y), hn::ShiftLeft<4>(z)), six_bits),
                          hn::ShiftRight<2>(z), kBytes, &ranks[4 * group]);
  }
}

}  // namespace
}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace footfall::hll {

HWY_EXPORT(SurveyRanks);
HWY_EXPORT(ListAtLeast);
HWY_EXPORT(TallyOfHigher);
HWY_EXPORT(RaiseToNibbles);
HWY_EXPORT(PackNibbles);
HWY_EXPORT(PackSixBits);
HWY_EXPORT(UnpackSixBits);

Survey SurveyRanks(const Ranks& ranks) { return HWY_DYNAMIC_DISPATCH(SurveyRanks)(ranks); }

std::vector<Register> ListAtLeast(const Ranks& ranks, std::uint8_t threshold) {
  return HWY_DYNAMIC_DISPATCH(ListAtLeast)(ranks, threshold);
}

void RaiseToNibbles(std::span<const NibbleSource> sources, Ranks& ranks) {
  HWY_DYNAMIC_DISPATCH(RaiseToNibbles)(sources, ranks);
}

std::optional<Tally> TallyOfHigher(NibbleSource a, NibbleSource b) {
  return HWY_DYNAMIC_DISPATCH(TallyOfHigher)(a, b);
}

void PackNibbles(const Ranks& ranks, std::uint8_t base, Nibbles& nibbles) {
  HWY_DYNAMIC_DISPATCH(PackNibbles)(ranks, base, nibbles);
}

void PackSixBits(const Ranks& ranks, std::span<char, kSixBitSizeBytes> bytes) {
  HWY_DYNAMIC_DISPATCH(PackSixBits)(ranks, reinterpret_cast<std::uint8_t*>(bytes.data()));
}

void UnpackSixBits(std::span<const char, kSixBitSizeBytes> bytes, Ranks& ranks) {
  HWY_DYNAMIC_DISPATCH(UnpackSixBits)(reinterpret_cast<const std::uint8_t*>(bytes.data()), ranks);
}

}  // namespace footfall::hll
#endif
