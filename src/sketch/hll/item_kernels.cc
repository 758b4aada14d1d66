#include "sketch/hll/item_kernels.h"

#include <algorithm>
#include <bit>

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

// Stores eight bytes, each picked from the eight at `from`. The two may overlap.
HWY_INLINE void PickBytes(const std::uint8_t* from, const std::uint8_t* picks, std::uint8_t* to) {
#if HWY_TARGET == HWY_SCALAR
  const std::uint64_t eight = WordAt(from, 0);
  for (std::size_t i = 0; i < 8; ++i) to[i] = static_cast<std::uint8_t>(eight >> 8 * picks[i]);
#else
  const hn::Full64<std::uint8_t> eight;
  hn::StoreU(hn::TableLookupBytes(hn::LoadU(eight, from), hn::LoadU(eight, picks)), eight, to);
#endif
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
                            HWY_ATTR { PickBytes(all + from, ones, all + to); };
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
// For each byte of a bitmap, the shuffle that spreads its pairs from the end of 16 bytes to their
// 16-bit lanes. An index with its top bit set gives zero.
alignas(16) constexpr auto kSpreads = [] {
  std::array<std::array<std::uint8_t, 16>, 256> spreads{};
  for (unsigned bits = 0; bits < spreads.size(); ++bits) {
    spreads[bits].fill(0x80);
    for (std::size_t bit = 0; bit < 8; ++bit) {
      if ((bits >> bit & 1) == 0) continue;
      spreads[bits][2 * bit] = static_cast<std::uint8_t>(16 - std::popcount(bits >> bit));
    }
  }
  return spreads;
}();

void RaiseToPairs(const PairBitmap& bitmap, const std::uint8_t* pairs, Ranks& ranks) {
  const hn::Full128<std::uint8_t> bytes;
  const hn::Full128<std::uint16_t> lanes;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < sizeof(PairBitmap); ++i) {
    const std::size_t bits = bitmap[i];
    pairs += hwy::PopCount(bits);
    const auto spread =
        hn::BitCast(lanes, hn::TableLookupBytesOr0(hn::LoadU(bytes, pairs - 16),
                                                   hn::Load(bytes, kSpreads[bits].data())));
    const auto split = hn::And(hn::BitCast(bytes, hn::Or(spread, hn::ShiftLeft<4>(spread))),
                               hn::Set(bytes, kMaxNibble));
    hn::Store(hn::Max(split, hn::Load(bytes, &ranks[16 * i])), bytes, &ranks[16 * i]);
  }
}
#endif

// Writes `size` registers. `make(tag, first, indexes, ranks)` gives a vector of them. The last
// vector overlaps the one before, and fewer than a vector are made one by one.
template <typename Make>
HWY_INLINE void WriteRegisters(std::size_t size, Register* registers, Make make) {
  static_assert(sizeof(Register) == 2 * sizeof(std::uint16_t));
  const auto write_all = [&](auto tag) HWY_ATTR {
    for (std::size_t next = 0; next < size; next += hn::Lanes(tag)) {
      const std::size_t first = std::min(next, size - hn::Lanes(tag));
      hn::Vec<decltype(tag)> indexes, ranks;
      make(tag, first, indexes, ranks);
      hn::StoreInterleaved2(indexes, ranks, tag, &registers[first].index);
    }
  };
  const hn::CappedTag<std::uint16_t, 16> many;
  size >= hn::Lanes(many) ? write_all(many) : write_all(hn::CappedTag<std::uint16_t, 1>());
}

void ListWideItems(const std::array<std::uint16_t, 9>& starts, const std::uint16_t* items,
                   Register* sorted) {
  const std::array<std::uint16_t, 9> own = starts;  // Which the stores cannot alias.
  WriteRegisters(
      own.back(), sorted, [&](auto tag, std::size_t first, auto& indexes, auto& ranks) HWY_ATTR {
        const hn::RebindToSigned<decltype(tag)> signed_tag;
        const auto positions =
            hn::Add(hn::Iota(signed_tag, 0), hn::Set(signed_tag, static_cast<std::int16_t>(first)));
        auto blocks = hn::Set(signed_tag, 7);
#pragma GCC unroll 8
        for (std::size_t block = 1; block < 8; ++block) {  // True is -1.
          const auto start = hn::Set(signed_tag, static_cast<std::int16_t>(own[block]));
          blocks = hn::Add(blocks, hn::VecFromMask(signed_tag, hn::Lt(positions, start)));
        }
        const auto some = hn::LoadU(tag, items + first);
        indexes = hn::Or(hn::ShiftLeft<16 - kWideItemRankBits>(hn::BitCast(tag, blocks)),
                         hn::ShiftRight<kWideItemRankBits>(some));
        ranks = hn::And(some, hn::Set(tag, (1 << kWideItemRankBits) - 1));
      });
}

void ListNarrowItems(std::span<const std::uint8_t> bits, std::span<const std::uint8_t> items,
                     Register* sorted) {
  std::array<std::uint16_t, kMostNarrowItems + 8> buckets;
  ForEachByteOf(
      bits, [&](std::size_t bit, const std::uint8_t* ones, std::size_t position) HWY_ATTR {
        const hn::CappedTag<std::uint16_t, 8> tag;
        const hn::Rebind<std::uint8_t, decltype(tag)> narrow;
        for (std::size_t i = 0; i < 8; i += hn::Lanes(tag)) {
          const auto lead = hn::Sub(hn::PromoteTo(tag, hn::LoadU(narrow, ones + i)),
                                    hn::Iota(tag, static_cast<std::uint16_t>(i)));
          hn::StoreU(hn::Add(lead, hn::Set(tag, static_cast<std::uint16_t>(bit - position))), tag,
                     &buckets[position + i]);
        }
      });
  WriteRegisters(
      items.size(), sorted, [&](auto tag, std::size_t first, auto& indexes, auto& ranks) HWY_ATTR {
        const hn::Rebind<std::uint8_t, decltype(tag)> narrow;
        const auto some = hn::PromoteTo(tag, hn::LoadU(narrow, &items[first]));
        indexes =
            hn::Or(hn::ShiftLeft<4>(hn::LoadU(tag, &buckets[first])), hn::ShiftRight<4>(some));
        ranks = hn::And(some, hn::Set(tag, kMaxNibble));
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
HWY_EXPORT(ListWideItems);
HWY_EXPORT(ListNarrowItems);

std::size_t PackPairs(const Ranks& ranks, PairBitmap& bitmap, PairBuffer& pairs) {
  return HWY_DYNAMIC_DISPATCH(PackPairs)(ranks, bitmap, pairs);
}

void RaiseToPairs(const PairBitmap& bitmap, const std::uint8_t* pairs, Ranks& ranks) {
  HWY_DYNAMIC_DISPATCH(RaiseToPairs)(bitmap, pairs, ranks);
}

void ListWideItems(const std::array<std::uint16_t, 9>& starts, const std::uint16_t* items,
                   Register* sorted) {
  HWY_DYNAMIC_DISPATCH(ListWideItems)(starts, items, sorted);
}

void ListNarrowItems(std::span<const std::uint8_t> bits, std::span<const std::uint8_t> items,
                     Register* sorted) {
  HWY_DYNAMIC_DISPATCH(ListNarrowItems)(bits, items, sorted);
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
