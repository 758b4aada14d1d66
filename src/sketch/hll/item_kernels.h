// The loops over the items of the growing forms, each run with the best instructions of this CPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sketch/hll/kernels.h"
#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"
#include "sketch/hll/slot.h"

namespace footfall::hll {

// A pair is a byte with register 2i in its low half and 2i + 1 in its high half, each capped at
// kMaxNibble. Only those that are not zero are stored, and a bitmap marks which they are.
inline constexpr std::size_t kPairCount = kRegisterCount / 2;
using PairBitmap = std::array<std::uint8_t, kPairCount / 8>;
using PairBuffer = std::array<std::uint8_t, kPairCount>;

// Returns how many pairs there are.
std::size_t PackPairs(const Ranks& ranks, PairBitmap& bitmap, PairBuffer& pairs);
// The 16 bytes before `pairs` must be readable.
void RaiseToPairs(const PairBitmap& bitmap, const std::uint8_t* pairs, Ranks& ranks);

// 0 if there are none.
std::uint8_t HighestRank(const RegisterList& registers);

// Writes where the ones are, in whole words of bits, and returns their number. It needs room for
// eight more.
std::size_t ListOnes(std::span<const std::uint8_t> bits, std::uint16_t* places);

// To and from the items that small_form.h describes.
inline constexpr int kWideItemRankBits = 5;
inline constexpr std::size_t kMostWideItems = 503;
void MakeWideItems(const RegisterList& sorted, std::uint16_t* items);
void AppendWideItems(const std::array<std::uint16_t, 9>& starts, const std::uint16_t* items,
                     RegisterList& list);

// The items and bits that bucket_form.h describes.
inline constexpr std::size_t kMostNarrowItems = 1580;
void MakeNarrowItems(const RegisterList& sorted, std::span<std::uint8_t> bits, std::uint8_t* items);
void AppendNarrowItems(std::span<const std::uint8_t> bits, std::span<const std::uint8_t> items,
                       RegisterList& list);

// Walks from `bit`, where `from_bucket` starts, to the bucket of `index`, and searches that.
Slot FindNarrowItem(const std::uint8_t* bits, const std::uint8_t* items, std::size_t bit,
                    std::size_t from_bucket, std::uint16_t index);

// Inserts a one at `bit`. The last bit drops out.
void InsertOne(std::span<std::uint8_t> bits, std::size_t bit);

// Counts on each side of `bit`, in a string of kCountedBits. Not every CPU has an instruction for
// it.
inline constexpr std::size_t kCountedBits = 512;
struct OnesAround {
  std::size_t before;
  std::size_t from;
};
OnesAround CountOnes(const std::uint8_t* bits, std::size_t bit);

}  // namespace footfall::hll
