#include "sketch/hll/kernels.h"

#include <algorithm>
#include <bit>

#include "sketch/hll/bits.h"
#include "sketch/hll/item_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "sketch/hll/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {
namespace {

constexpr std::size_t kHalf = kRegisterCount / 2;

std::uint8_t LowestLane(Bytes bytes) {
  std::array<std::uint8_t, kMaxLanes> each{};
  Write(bytes, each.data());
  return *std::min_element(each.begin(), each.begin() + hn::Lanes(kBytes));
}

std::uint8_t LowestRank(const Ranks& ranks) {
  const std::size_t lanes = hn::Lanes(kBytes);
  if (!hn::AllFalse(kBytes, hn::Eq(Read(ranks.data()), Splat(0)))) return 0;
  Bytes lowest = Splat(kMaxRank);
  for (std::size_t i = 0; i < kHalf; i += lanes) {
    lowest = hn::Min(lowest, hn::Min(Read(&ranks[i]), Read(&ranks[i + kHalf])));
  }
  return LowestLane(lowest);
}

#if HWY_TARGET != HWY_SCALAR  // Its one lane cannot hold a table.
// Surveys ranks by their offsets from a base, up to kMaxWeighedNibble. An offset weighs
// 2^(14 - offset) times the last, which two tables give in seven bits each, so that two vectors'
// weights add up in bytes. The offset 0 is counted instead.
//
// `next` sets two vectors of offsets, and is called with 0, `step` and so on up to `end`.
template <typename Next>
HWY_INLINE Survey SurveyOffsets(std::uint8_t base, std::size_t end, std::size_t step, Next next) {
  alignas(16) static constexpr std::uint8_t kHighBits[16] = {0, 64, 32, 16, 8, 4, 2, 1};
  alignas(16) static constexpr std::uint8_t kLowBits[16] = {0,  0,  0,  0, 0, 0, 0, 0,
                                                            64, 32, 16, 8, 4, 2, 1, 1};
  const hn::Repartition<std::uint64_t, ByteTag> words;
  const Bytes high_table = hn::LoadDup128(kBytes, kHighBits);
  const Bytes low_table = hn::LoadDup128(kBytes, kLowBits);

  std::size_t at_base = 0;
  auto high = hn::Zero(words);
  auto low = hn::Zero(words);
  for (std::size_t i = 0; i < end; i += step) {
    Bytes a, b;
    next(i, a, b);
    high = hn::Add(high, hn::SumsOf8(hn::Add(hn::TableLookupBytes(high_table, a),
                                             hn::TableLookupBytes(high_table, b))));
    low = hn::Add(low, hn::SumsOf8(hn::Add(hn::TableLookupBytes(low_table, a),
                                           hn::TableLookupBytes(low_table, b))));
    at_base +=
        hn::CountTrue(kBytes, hn::Eq(a, Splat(0))) + hn::CountTrue(kBytes, hn::Eq(b, Splat(0)));
  }

  const std::uint64_t sum =
      hn::GetLane(hn::SumOfLanes(words, hn::Add(hn::ShiftLeft<7>(high), low)));
  const auto last = static_cast<std::uint8_t>(base + kMaxWeighedNibble);
  const Tally tally{.weight = sum * Tally::WeightOf(last) + at_base * Tally::WeightOf(base),
                    .zeros = static_cast<std::uint32_t>(base == 0 ? at_base : 0)};
  return {tally, base, static_cast<std::uint32_t>(at_base)};
}

bool CanWeighFrom(std::uint8_t base) { return base + kMaxWeighedNibble <= Tally::kMaxExactRank; }

// Nearly every rank is within 14 of the lowest. The few others are put right one at a time.
Survey SurveyByTable(const Ranks& ranks, std::uint8_t lowest) {
  const std::size_t lanes = hn::Lanes(kBytes);
  Tally correction;
  const auto correct = [&](Bytes offsets, std::size_t first) HWY_ATTR {
    for (auto bits = BitsOf(kBytes, hn::Eq(offsets, Splat(kMaxNibble))); bits != 0;
         bits &= bits - 1) {
      correction.Add(ranks[first + std::countr_zero(bits)]);
      correction.Remove(static_cast<std::uint8_t>(lowest + kMaxWeighedNibble));
    }
  };
  Survey survey = SurveyOffsets(
      lowest, kRegisterCount, 2 * lanes, [&](std::size_t i, Bytes& a, Bytes& b) HWY_ATTR {
        a = hn::Min(hn::Sub(Read(&ranks[i]), Splat(lowest)), Splat(kMaxNibble));
        b = hn::Min(hn::Sub(Read(&ranks[i + lanes]), Splat(lowest)), Splat(kMaxNibble));
        if (HWY_LIKELY(hn::AllFalse(kBytes, hn::Eq(hn::Max(a, b), Splat(kMaxNibble))))) return;
        correct(a, i);
        correct(b, i + lanes);
      });
  survey.tally.weight += correction.weight;
  survey.tally.inexact = correction.inexact;
  return survey;
}
#endif

Survey SurveyRanks(const Ranks& ranks) {
  Survey survey{.lowest = LowestRank(ranks)};
#if HWY_TARGET != HWY_SCALAR
  if (CanWeighFrom(survey.lowest)) return SurveyByTable(ranks, survey.lowest);
#endif
  for (const std::uint8_t rank : ranks) {
    survey.tally.Add(rank);
    survey.at_lowest += rank == survey.lowest ? 1 : 0;
  }
  return survey;
}

Survey SurveyNibbles(std::span<const std::uint8_t> bytes, std::uint8_t base) {
  Survey survey{.lowest = base};
#if HWY_TARGET != HWY_SCALAR
  if (CanWeighFrom(base)) {
    const std::size_t lanes = hn::Lanes(kBytes);
    const std::size_t whole = bytes.size() / lanes * lanes;
    survey = SurveyOffsets(base, whole, lanes, [&](std::size_t i, Bytes& a, Bytes& b) HWY_ATTR {
      a = hn::And(Read(&bytes[i]), Splat(kMaxNibble));
      b = hn::ShiftRight<4>(Read(&bytes[i]));
    });
    bytes = bytes.subspan(whole);
  }
#endif
  for (const std::uint8_t byte : bytes) {
    for (const int nibble : {byte & kMaxNibble, byte >> 4}) {
      survey.tally.Add(static_cast<std::uint8_t>(base + std::min<int>(nibble, kMaxWeighedNibble)));
      survey.at_lowest += nibble == 0 ? 1 : 0;
    }
  }
  return survey;
}

// Marks the matches in a bitmap first. A few are then found a word at a time, and many with no
// branch on a bit.
void ListAtLeast(const Ranks& ranks, std::uint8_t threshold, RegisterList& list) {
  constexpr std::size_t kFew = 64;
  std::array<std::uint8_t, kRegisterCount / 8> bitmap;
  std::size_t matches = 0;
  for (std::size_t word = 0; word < kRegisterCount / 64; ++word) {
    const std::uint64_t bits = BitsWhere(&ranks[64 * word], [threshold](Bytes some) HWY_ATTR {
      return hn::Eq(hn::Max(some, Splat(threshold)), some);
    });
    SetWordAt(bitmap.data(), word, bits);
    matches += hwy::PopCount(bits);
  }

  std::uint16_t* const indexes = list.indexes();
  if (matches > kFew) {
    hll::ListOnes(bitmap, indexes);
  } else {
    for (std::size_t i = 0, bit = 0; i < matches; ++i, ++bit) {
      bit = OneFrom(bitmap.data(), bit);
      indexes[i] = static_cast<std::uint16_t>(bit);
    }
  }
#pragma GCC unroll 4
  for (std::size_t i = 0; i < matches; ++i) list.ranks()[i] = ranks[indexes[i]];
  list.resize(matches);
}

HWY_INLINE void RaiseHalves(Bytes nibbles, Bytes base, Bytes& low, Bytes& high) {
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
      RaiseHalves(Read(nibbles), base, low0, high0);
      RaiseHalves(Read(nibbles + lanes), base, low1, high1);
    }
    Write(low0, low);
    Write(low1, low + lanes);
    Write(high0, high);
    Write(high1, high + lanes);
  }
}

// The higher of two bytes has the higher high half, so only the low halves are taken apart.
HWY_INLINE void KeepHigher(Bytes nibbles, Bytes& low, Bytes& high) {
  low = hn::Max(low, hn::And(nibbles, Splat(kMaxNibble)));
  high = hn::Max(high, nibbles);
}

HWY_INLINE void KeepHigher(Bytes nibbles, Bytes lag, Bytes& low, Bytes& high) {
  low = hn::Max(low, hn::SaturatedSub(hn::And(nibbles, Splat(kMaxNibble)), lag));
  high = hn::Max(high, hn::SaturatedSub(nibbles, hn::ShiftLeft<4>(lag)));
}

// A tile of four vectors stays in registers while every source passes over it.
void KeepHighestNibbles(std::span<const NibbleSource> sources, Nibbles& highest) {
  const std::size_t lanes = hn::Lanes(kBytes);
  const std::uint8_t base = sources.back().base;
  const auto level = std::ranges::find(sources, base, &NibbleSource::base);
  for (std::size_t i = 0; i < kHalf; i += 4 * lanes) {
    Bytes low0 = Splat(0), low1 = low0, low2 = low0, low3 = low0;
    Bytes high0 = low0, high1 = low0, high2 = low0, high3 = low0;
    for (const NibbleSource& source : std::span(sources.begin(), level)) {
      const std::uint8_t* nibbles = source.nibbles->data() + i;
      const Bytes lag =
          Splat(static_cast<std::uint8_t>(std::min<int>(base - source.base, kMaxNibble)));
      KeepHigher(Read(nibbles), lag, low0, high0);
      KeepHigher(Read(nibbles + lanes), lag, low1, high1);
      KeepHigher(Read(nibbles + 2 * lanes), lag, low2, high2);
      KeepHigher(Read(nibbles + 3 * lanes), lag, low3, high3);
    }
    for (const NibbleSource& source : std::span(level, sources.end())) {
      const std::uint8_t* nibbles = source.nibbles->data() + i;
      KeepHigher(Read(nibbles), low0, high0);
      KeepHigher(Read(nibbles + lanes), low1, high1);
      KeepHigher(Read(nibbles + 2 * lanes), low2, high2);
      KeepHigher(Read(nibbles + 3 * lanes), low3, high3);
    }
    Write(hn::Or(low0, hn::AndNot(Splat(kMaxNibble), high0)), &highest[i]);
    Write(hn::Or(low1, hn::AndNot(Splat(kMaxNibble), high1)), &highest[i + lanes]);
    Write(hn::Or(low2, hn::AndNot(Splat(kMaxNibble), high2)), &highest[i + 2 * lanes]);
    Write(hn::Or(low3, hn::AndNot(Splat(kMaxNibble), high3)), &highest[i + 3 * lanes]);
  }
}

std::uint8_t LowerNibblesToZero(Nibbles& nibbles) {
  const std::size_t lanes = hn::Lanes(kBytes);
  Bytes low = Splat(kMaxNibble);
  Bytes high = Splat(0xff);
  for (std::size_t i = 0; i < kHalf; i += lanes) {
    low = hn::Min(low, hn::And(Read(&nibbles[i]), Splat(kMaxNibble)));
    high = hn::Min(high, Read(&nibbles[i]));
  }
  const std::uint8_t lowest = LowestLane(hn::Min(low, hn::ShiftRight<4>(high)));
  const Bytes both = Splat(static_cast<std::uint8_t>(lowest << 4 | lowest));
  for (std::size_t i = 0; lowest > 0 && i < kHalf; i += lanes)
    Write(hn::Sub(Read(&nibbles[i]), both), &nibbles[i]);
  return lowest;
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
  std::size_t group = 0;
#if HWY_TARGET == HWY_AVX2
  // Two multiplications join the four in a third of the time. Each store goes 8 bytes too far, so
  // the end is left to the loop below.
  const __m256i close_up = _mm256_broadcastsi128_si256(
      _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0));
#pragma GCC unroll 4
  for (; group < kRegisterCount / 4 - hn::Lanes(kBytes); group += 8) {
    const __m256i twos =
        _mm256_maddubs_epi16(Read(&ranks[4 * group]).raw, _mm256_set1_epi16(1 | 64 << 8));
    const __m256i fours = _mm256_madd_epi16(twos, _mm256_set1_epi32(1 | 4096 << 16));
    Write(Bytes{_mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(fours, close_up),
                                            _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0))},
          bytes + 3 * group);
  }
#endif
  for (; group < kRegisterCount / 4; group += hn::Lanes(kBytes)) {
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
HWY_EXPORT(RaiseToNibbles);
HWY_EXPORT(KeepHighestNibbles);
HWY_EXPORT(LowerNibblesToZero);
HWY_EXPORT(SurveyNibbles);
HWY_EXPORT(PackNibbles);
HWY_EXPORT(PackSixBits);
HWY_EXPORT(UnpackSixBits);

Survey SurveyRanks(const Ranks& ranks) { return HWY_DYNAMIC_DISPATCH(SurveyRanks)(ranks); }

std::vector<Register> ListAtLeast(const Ranks& ranks, std::uint8_t threshold) {
  RegisterList list;
  ListAtLeast(ranks, threshold, list);
  return list.ToVector();
}

void ListAtLeast(const Ranks& ranks, std::uint8_t threshold, RegisterList& list) {
  HWY_DYNAMIC_DISPATCH(ListAtLeast)(ranks, threshold, list);
}

void RaiseToNibbles(std::span<const NibbleSource> sources, Ranks& ranks) {
  HWY_DYNAMIC_DISPATCH(RaiseToNibbles)(sources, ranks);
}

void KeepHighestNibbles(std::span<const NibbleSource> sources, Nibbles& highest) {
  HWY_DYNAMIC_DISPATCH(KeepHighestNibbles)(sources, highest);
}

std::uint8_t LowerNibblesToZero(Nibbles& nibbles) {
  return HWY_DYNAMIC_DISPATCH(LowerNibblesToZero)(nibbles);
}

Survey SurveyNibbles(std::span<const std::uint8_t> bytes, std::uint8_t base) {
  return HWY_DYNAMIC_DISPATCH(SurveyNibbles)(bytes, base);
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
