#include "sketch/hll/item_kernels.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/check.h"
#include "sketch/hll/bits.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/hll/item_kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

#include "sketch/hll/vectors.h"

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {
namespace {

// For each byte, where its ones are.
constexpr auto kOnesOfByte = [] {
  std::array<std::array<std::uint8_t, 8>, 256> ones{};
  for (unsigned byte = 0; byte < ones.size(); ++byte) {
    for (unsigned rest = byte, count = 0; rest != 0; rest &= rest - 1) {
      ones[byte][count++] = static_cast<std::uint8_t>(std::countr_zero(rest));
    }
  }
  return ones;
}();

// Calls `use(first_bit, ones, ones_before)` for each byte of `bits`, and returns how many ones
// there are in all.
template <typename Use>
HWY_INLINE std::size_t ForEachByteOf(std::span<const std::uint8_t> bits, Use use) {
  std::size_t count = 0;
  for (std::size_t word = 0; word < bits.size() / 8; ++word) {
    const std::uint64_t some = WordAt(bits.data(), word);
#pragma GCC unroll 8
    for (std::size_t bit = 0; bit < 64; bit += 8) {
      use(64 * word + bit, kOnesOfByte[some >> bit & 0xff].data(), count);
      count += hwy::PopCount(some >> bit & 0xff);
    }
  }
  return count;
}

std::size_t PackPairs(const Ranks& ranks, PairBitmap& bitmap, PairBuffer& pairs) {
  for (std::size_t word = 0; word < kPairCount / 64; ++word) {
    std::uint64_t bits = 0;
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(kBytes)) {
      Bytes even, odd;
      hn::LoadInterleaved2(kBytes, &ranks[2 * (64 * word + bit)], even, odd);
      const Bytes some = hn::Or(hn::Min(even, Splat(kMaxNibble)),
                                hn::ShiftLeft<4>(hn::Min(odd, Splat(kMaxNibble))));
      Write(some, &pairs[64 * word + bit]);
      bits |= BitsOf(kBytes, hn::Ne(some, Splat(0))) << bit;
    }
    SetWordAt(bitmap.data(), word, bits);
  }
  std::uint8_t* all = pairs.data();
  const auto close_up = [all](std::size_t from, const std::uint8_t* ones, std::size_t to)
                            HWY_ATTR { PickBytes<8>(all + from, ones, all + to); };
  return ForEachByteOf(bitmap, close_up);
}

#if HWY_TARGET == HWY_SCALAR
void RaiseToPairs(const PairBitmap& bitmap, const std::uint8_t* pairs, Ranks& ranks) {
  for (std::size_t i = 0; i < kPairCount; ++i) {
    const std::uint8_t pair = IsOne(bitmap.data(), i) ? *pairs++ : 0;
    ranks[2 * i] = std::max<std::uint8_t>(ranks[2 * i], pair & kMaxNibble);
    ranks[2 * i + 1] = std::max<std::uint8_t>(ranks[2 * i + 1], pair >> 4);
  }
}
#else
// The shuffle that spreads the pairs of two bytes of a bitmap, from the end of 16 bytes, is the sum
// of a part for each. An index with its top bit set gives zero.
struct Spreads {
  alignas(16) std::array<std::array<std::uint8_t, 16>, 256> of_second;
  std::array<std::array<std::uint8_t, 8>, 256> of_first;
};
constexpr Spreads kSpreads = [] {
  Spreads spreads{};
  for (unsigned bits = 0; bits < 256; ++bits) {
    for (std::size_t bit = 0; bit < 8; ++bit) {
      const int index = (bits >> bit & 1) != 0 ? 16 - std::popcount(bits >> bit) : 0xc0;
      spreads.of_first[bits][bit] = static_cast<std::uint8_t>(index);
      spreads.of_second[bits][bit] = static_cast<std::uint8_t>(-std::popcount(bits));
      spreads.of_second[bits][8 + bit] = static_cast<std::uint8_t>(index);
    }
  }
  return spreads;
}();

void RaiseToPairs(const PairBitmap& bitmap, const std::uint8_t* pairs, Ranks& ranks) {
  const hn::Full64<std::uint8_t> eight;
  const hn::Full128<std::uint8_t> sixteen;
  const hn::CappedTag<std::uint16_t, HWY_ARCH_X86 ? 16 : 8> wide;
  const hn::Repartition<std::uint8_t, decltype(wide)> split;
  const auto raise = [&](auto some, std::uint8_t* at) HWY_ATTR {
    const auto lanes = hn::PromoteTo(wide, some);
    const auto nibbles = hn::And(hn::BitCast(split, hn::Or(lanes, hn::ShiftLeft<4>(lanes))),
                                 hn::Set(split, kMaxNibble));
    hn::Store(hn::Max(nibbles, hn::Load(split, at)), split, at);
  };
#pragma GCC unroll 4
  for (std::size_t i = 0; i < sizeof(PairBitmap); i += 2) {
    std::uint16_t both = 0;
    std::memcpy(&both, &bitmap[i], sizeof both);
    pairs += hwy::PopCount(both);
    const auto shuffle = hn::Add(
        hn::ZeroExtendVector(sixteen, hn::LoadU(eight, kSpreads.of_first[bitmap[i]].data())),
        hn::Load(sixteen, kSpreads.of_second[bitmap[i + 1]].data()));
    const auto spread = hn::TableLookupBytesOr0(hn::LoadU(sixteen, pairs - 16), shuffle);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    raise(spread, &ranks[16 * i]);
#else
    raise(hn::LowerHalf(eight, spread), &ranks[16 * i]);
    raise(hn::UpperHalf(eight, spread), &ranks[16 * i + 16]);
#endif
  }
}
#endif

std::uint8_t HighestRank(const RegisterList& registers) {
  const std::size_t whole = registers.size() / hn::Lanes(kBytes) * hn::Lanes(kBytes);
  Bytes highest = Splat(0);
  for (std::size_t at = 0; at < whole; at += hn::Lanes(kBytes))
    highest = hn::Max(highest, Read(registers.ranks() + at));
  const auto in_list = hn::FirstN(kBytes, registers.size() - whole);
  highest = hn::Max(highest, hn::IfThenElseZero(in_list, Read(registers.ranks() + whole)));

  std::array<std::uint8_t, kMaxLanes> each{};
  Write(highest, each.data());
  std::uint8_t rank = 0;
  for (const std::uint8_t lane : each) rank = std::max(rank, lane);
  return rank;
}

std::size_t ListOnes(std::span<const std::uint8_t> bits, std::uint16_t* places) {
  const hn::CappedTag<std::uint16_t, 8> tag;
  const hn::Rebind<std::uint8_t, decltype(tag)> narrow;
  auto byte_start = hn::Zero(tag);
  return ForEachByteOf(
      bits, [&](std::size_t /*bit*/, const std::uint8_t* ones, std::size_t count) HWY_ATTR {
        for (std::size_t i = 0; i < 8; i += hn::Lanes(tag)) {
          hn::StoreU(hn::Add(hn::PromoteTo(tag, hn::LoadU(narrow, ones + i)), byte_start), tag,
                     places + count + i);
        }
        byte_start = hn::Add(byte_start, hn::Set(tag, 8));
      });
}

void MakeWideItems(const RegisterList& sorted, std::uint16_t* items) {
  ForEachVector(sorted.size(), [&](auto tag, std::size_t first) HWY_ATTR {
    const auto indexes = hn::ShiftLeft<kWideItemRankBits>(hn::LoadU(tag, sorted.indexes() + first));
    hn::StoreU(hn::Or(indexes, ReadWidened(tag, sorted.ranks() + first)), tag, items + first);
  });
}

// `blocks_at(tag, first)` gives the blocks of a vector of items.
template <typename BlocksAt>
HWY_INLINE void AppendWideItemsIn(BlocksAt blocks_at, std::span<const std::uint16_t> items,
                                  RegisterList& list) {
  std::uint16_t* const indexes = list.indexes() + list.size();
  std::uint8_t* const ranks = list.ranks() + list.size();
  list.resize(list.size() + items.size());
  ForEachVector(items.size(), [&](auto tag, std::size_t first) HWY_ATTR {
    const auto some = hn::LoadU(tag, &items[first]);
    const auto blocks = hn::ShiftLeft<16 - kWideItemRankBits>(blocks_at(tag, first));
    hn::StoreU(hn::Or(blocks, hn::ShiftRight<kWideItemRankBits>(some)), tag, indexes + first);
    WriteLowBytes(tag, hn::And(some, hn::Set(tag, (1 << kWideItemRankBits) - 1)), ranks + first);
  });
}

// A few items are compared with each block's start. For more, a table of their blocks pays.
void AppendWideItems(const std::array<std::uint16_t, 9>& starts, const std::uint16_t* items,
                     RegisterList& list) {
  constexpr std::size_t kFew = 96;
  const auto compare = [&starts](auto tag, std::size_t first) HWY_ATTR {
    const hn::RebindToSigned<decltype(tag)> signed_tag;
    const auto positions = PositionsFrom(signed_tag, first);
    auto blocks = hn::Set(signed_tag, 7);
#pragma GCC unroll 8
    for (std::size_t block = 1; block < 8; ++block) {  // True is -1.
      const auto start = hn::Set(signed_tag, static_cast<std::int16_t>(starts[block]));
      blocks = hn::Add(blocks, hn::VecFromMask(signed_tag, hn::Lt(positions, start)));
    }
    return hn::BitCast(tag, blocks);
  };
  if (starts.back() <= kFew) return AppendWideItemsIn(compare, {items, starts.back()}, list);

  // Each block is written past its end, which takes no branch, and the next overwrites that.
  const hn::CappedTag<std::uint8_t, 32> narrow;
  constexpr std::size_t kAtOnce = 96;  // A multiple of every vector's size.
  std::array<std::uint8_t, kMostWideItems + kAtOnce> table;
  for (std::uint8_t block = 0; block < 8; ++block) {
    for (std::size_t at = starts[block]; at < starts[block + 1]; at += kAtOnce) {
#pragma GCC unroll 6
      for (std::size_t i = 0; i < kAtOnce; i += hn::Lanes(narrow))
        hn::StoreU(hn::Set(narrow, block), narrow, &table[at + i]);
    }
  }
  const auto look_up = [&table](auto tag, std::size_t first)
                           HWY_ATTR { return ReadWidened(tag, &table[first]); };
  AppendWideItemsIn(look_up, {items, starts.back()}, list);
}

// The bits are bytes at first, so that setting one need not wait for the last.
void MakeNarrowItems(const RegisterList& sorted, std::span<std::uint8_t> bits,
                     std::uint8_t* items) {
  constexpr std::size_t kAtOnce =
      16;  // Places that are read before their stores, which is quicker.
  std::array<std::uint16_t, kMostNarrowItems + kAtOnce> places;
  ForEachVector(sorted.size(), [&](auto tag, std::size_t first) HWY_ATTR {
    const auto indexes = hn::LoadU(tag, sorted.indexes() + first);
    const auto low_bits = hn::And(hn::ShiftLeft<4>(indexes), hn::Set(tag, 0xff));
    WriteLowBytes(tag, hn::Or(low_bits, ReadWidened(tag, sorted.ranks() + first)), items + first);
    hn::StoreU(hn::Add(hn::ShiftRight<4>(indexes), PositionsFrom(tag, first)), tag, &places[first]);
  });

  std::array<std::uint8_t, 2 * kMostNarrowItems> marks;
  FOOTFALL_CHECK(8 * bits.size() <= marks.size());
  std::fill_n(marks.data(), 8 * bits.size(), 0);
  std::fill_n(&places[sorted.size()], kAtOnce, places[0]);
  for (std::size_t first = 0, size = sorted.size(); first < size; first += kAtOnce) {
    std::array<std::uint64_t, kAtOnce / 4> fours;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kAtOnce / 4; ++i) std::memcpy(&fours[i], &places[first + 4 * i], 8);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kAtOnce; ++i) marks[fours[i / 4] >> i % 4 * 16 & 0xffff] = 0xff;
  }
  for (std::size_t word = 0; word < bits.size() / 8; ++word) {
    SetWordAt(bits.data(), word, BitsWhere(&marks[64 * word], [](Bytes some) HWY_ATTR {
                return hn::MaskFromVec(some);
              }));
  }
}

void AppendNarrowItems(std::span<const std::uint8_t> bits, std::span<const std::uint8_t> items,
                       RegisterList& list) {
  std::array<std::uint16_t, kMostNarrowItems + 8> places;
  ListOnes(bits, places.data());
  std::uint16_t* const indexes = list.indexes() + list.size();
  std::uint8_t* const ranks = list.ranks() + list.size();
  list.resize(list.size() + items.size());
  ForEachVector(items.size(), [&](auto tag, std::size_t first) HWY_ATTR {
    const hn::Rebind<std::uint8_t, decltype(tag)> narrow;
    const auto some = hn::LoadU(narrow, &items[first]);
    const auto buckets = hn::Sub(hn::LoadU(tag, &places[first]), PositionsFrom(tag, first));
    hn::StoreU(hn::Or(hn::ShiftLeft<4>(buckets), hn::ShiftRight<4>(hn::PromoteTo(tag, some))), tag,
               indexes + first);
    hn::StoreU(hn::And(some, hn::Set(narrow, kMaxNibble)), narrow, ranks + first);
  });
}

// Passes over every word, since a loop that ended at the bit's would be mispredicted.
void InsertOne(std::span<std::uint8_t> bits, std::size_t bit) {
  const hn::ScalableTag<std::int64_t> signed_words;
  const hn::ScalableTag<std::uint64_t> words;
  const std::uint64_t own = WordAt(bits.data(), bit / 64);
  std::size_t end = bits.size() / 8;
  for (; end > hn::Lanes(words); end -= hn::Lanes(words)) {
    const std::size_t first = end - hn::Lanes(words);
    auto* at = reinterpret_cast<std::uint64_t*>(bits.data()) + first;
    const auto some = hn::LoadU(words, at);
    const auto moved = hn::Or(hn::ShiftLeft<1>(some), hn::ShiftRight<63>(hn::LoadU(words, at - 1)));
    const auto later = hn::Gt(hn::Iota(signed_words, 0),
                              hn::Set(signed_words, static_cast<std::int64_t>(bit / 64 - first)));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(words, later), moved, some), words, at);
  }
  for (std::size_t word = end - 1; word > bit / 64; --word) {
    SetWordAt(bits.data(), word,
              WordAt(bits.data(), word) << 1 | WordAt(bits.data(), word - 1) >> 63);
  }
  SetWordAt(bits.data(), bit / 64, own + (own & ~MaskBelow(bit)) + MaskBelow(bit) + 1);
}

// Counts every word, since a loop that ended at the bit's would be mispredicted.
OnesAround CountOnes(const std::uint8_t* bits, std::size_t bit) {
  std::array<std::size_t, kCountedBits / 64> before_word;
  std::size_t ones = 0;
#pragma GCC unroll 8
  for (std::size_t word = 0; word < before_word.size(); ++word) {
    before_word[word] = ones;
    ones += hwy::PopCount(WordAt(bits, word));
  }
  const std::size_t before =
      before_word[bit / 64] + hwy::PopCount(WordAt(bits, bit / 64) & MaskBelow(bit));
  return {before, ones - before};
}

// Where the one is that has `count` others before it.
HWY_INLINE std::size_t SelectOne(std::uint64_t ones, std::size_t count) {
#if HWY_ARCH_X86_64 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_BMI2_FMA)
  return std::countr_zero(_pdep_u64(std::uint64_t{1} << count, ones));
#else
  for (; count > 0; --count) ones &= ones - 1;
  return std::countr_zero(ones);
#endif
}

// Where a walk from `bit` is once it has passed that many zeros. It may read two words more.
HWY_INLINE std::size_t SkipZeros(const std::uint8_t* bits, std::size_t bit, std::size_t zeros) {
  if (zeros == 0) return bit;
  std::size_t word = bit / 64;
  std::uint64_t marks = ~WordAt(bits, word) & ~MaskBelow(bit);
  const auto step_if_needed = [&](std::uint64_t next_word) HWY_ATTR {
    const std::size_t passed = hwy::PopCount(marks);
    const std::uint64_t needed = -static_cast<std::uint64_t>(passed < zeros);
    zeros -= passed & needed;
    word -= needed;
    marks = (marks & ~needed) | (~next_word & needed);
  };
  // Two steps are nearly always enough, and take no branch.
  step_if_needed(WordAt(bits, bit / 64 + 1));
  step_if_needed(WordAt(bits, bit / 64 + 2));
  while (hwy::PopCount(marks) < zeros) step_if_needed(WordAt(bits, word + 1));
  return 64 * word + SelectOne(marks, zeros - 1) + 1;
}

// A bucket has at most 16 items, so they are among the 16 bytes before its end. Those that come
// before the first item of all are bits.
Slot FindNarrowItem(const std::uint8_t* bits, const std::uint8_t* items, std::size_t bit,
                    std::size_t from_bucket, std::uint16_t index) {
  const std::size_t bucket = index / 16;
  const std::size_t start = SkipZeros(bits, bit, bucket - from_bucket);
  const std::size_t size = std::countr_one(WordAt(bits + start / 8, 0) >> start % 8);
  const std::size_t end = start - bucket + size;
  const auto key = static_cast<std::uint8_t>(index << 4);

  const hn::CappedTag<std::uint8_t, 16> tag;
  std::uint64_t from_key = 0;
  for (std::size_t i = 0; i < 16; i += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, items + end + i - 16);
    from_key |= BitsOf(tag, hn::Eq(hn::Max(some, hn::Set(tag, key)), some)) << i;
  }
  const std::size_t later = hwy::PopCount(from_key >> (16 - size));
  const std::size_t any = later != 0 ? 1 : 0;
  const auto rank = static_cast<std::uint8_t>(*(items + end - later + any - 1) - key);
  return {static_cast<std::uint8_t>(rank * (any & (rank <= kMaxNibble ? 1 : 0))), end - later};
}

}  // namespace
}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace footfall::hll {

HWY_EXPORT(PackPairs);
HWY_EXPORT(RaiseToPairs);
HWY_EXPORT(CountOnes);
HWY_EXPORT(FindNarrowItem);
HWY_EXPORT(InsertOne);
HWY_EXPORT(HighestRank);
HWY_EXPORT(ListOnes);
HWY_EXPORT(MakeWideItems);
HWY_EXPORT(MakeNarrowItems);
HWY_EXPORT(AppendWideItems);
HWY_EXPORT(AppendNarrowItems);

std::size_t PackPairs(const Ranks& ranks, PairBitmap& bitmap, PairBuffer& pairs) {
  return HWY_DYNAMIC_DISPATCH(PackPairs)(ranks, bitmap, pairs);
}

void RaiseToPairs(const PairBitmap& bitmap, const std::uint8_t* pairs, Ranks& ranks) {
  HWY_DYNAMIC_DISPATCH(RaiseToPairs)(bitmap, pairs, ranks);
}

std::uint8_t HighestRank(const RegisterList& registers) {
  return HWY_DYNAMIC_DISPATCH(HighestRank)(registers);
}

std::size_t ListOnes(std::span<const std::uint8_t> bits, std::uint16_t* places) {
  return HWY_DYNAMIC_DISPATCH(ListOnes)(bits, places);
}

void MakeWideItems(const RegisterList& sorted, std::uint16_t* items) {
  HWY_DYNAMIC_DISPATCH(MakeWideItems)(sorted, items);
}

void MakeNarrowItems(const RegisterList& sorted, std::span<std::uint8_t> bits,
                     std::uint8_t* items) {
  HWY_DYNAMIC_DISPATCH(MakeNarrowItems)(sorted, bits, items);
}

void AppendWideItems(const std::array<std::uint16_t, 9>& starts, const std::uint16_t* items,
                     RegisterList& list) {
  HWY_DYNAMIC_DISPATCH(AppendWideItems)(starts, items, list);
}

void AppendNarrowItems(std::span<const std::uint8_t> bits, std::span<const std::uint8_t> items,
                       RegisterList& list) {
  HWY_DYNAMIC_DISPATCH(AppendNarrowItems)(bits, items, list);
}

OnesAround CountOnes(const std::uint8_t* bits, std::size_t bit) {
  return HWY_DYNAMIC_DISPATCH(CountOnes)(bits, bit);
}

Slot FindNarrowItem(const std::uint8_t* bits, const std::uint8_t* items, std::size_t bit,
                    std::size_t from_bucket, std::uint16_t index) {
  return HWY_DYNAMIC_DISPATCH(FindNarrowItem)(bits, items, bit, from_bucket, index);
}

void InsertOne(std::span<std::uint8_t> bits, std::size_t bit) {
  HWY_DYNAMIC_DISPATCH(InsertOne)(bits, bit);
}

}  // namespace footfall::hll
#endif
