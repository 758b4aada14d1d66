// The kernels' vectors of bytes and of 16-bit lanes. It is included once for each instruction set,
// so its guard flips with Highway's.
#if defined(FOOTFALL_SKETCH_HLL_VECTORS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTFALL_SKETCH_HLL_VECTORS_H
#undef FOOTFALL_SKETCH_HLL_VECTORS_H
#else
#define FOOTFALL_SKETCH_HLL_VECTORS_H
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t kMaxLanes = 64;  // So that a mask fits in a word.
using ByteTag = hn::CappedTag<std::uint8_t, kMaxLanes>;
using Bytes = hn::Vec<ByteTag>;
using ByteMask = hn::Mask<ByteTag>;
inline constexpr ByteTag kBytes;

HWY_INLINE Bytes Splat(std::uint8_t value) { return hn::Set(kBytes, value); }
HWY_INLINE Bytes Read(const std::uint8_t* from) { return hn::LoadU(kBytes, from); }
HWY_INLINE void Write(Bytes bytes, std::uint8_t* to) { hn::StoreU(bytes, kBytes, to); }
HWY_INLINE Bytes AllOnesIf(ByteMask mask) { return hn::VecFromMask(kBytes, mask); }

// These take the bytes as signed, which every CPU compares in one instruction.
HWY_INLINE ByteMask IsOver(Bytes bytes, std::int8_t limit) {
  const hn::RebindToSigned<ByteTag> tag;
  return hn::RebindMask(kBytes, hn::Gt(hn::BitCast(tag, bytes), hn::Set(tag, limit)));
}
HWY_INLINE ByteMask IsUnder(Bytes bytes, std::int8_t limit) {
  const hn::RebindToSigned<ByteTag> tag;
  return hn::RebindMask(kBytes, hn::Lt(hn::BitCast(tag, bytes), hn::Set(tag, limit)));
}

template <typename Tag>
HWY_INLINE std::uint64_t BitsOf(Tag tag, hn::Mask<Tag> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// A bit for each of 64 bytes, from the masks that `test(Bytes)` gives.
template <typename Test>
HWY_INLINE std::uint64_t BitsWhere(const std::uint8_t* bytes, Test test) {
  std::uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(kBytes)) {
    bits |= BitsOf(kBytes, test(Read(bytes + bit))) << bit;
  }
  return bits;
}

// Stores 8 or 16 bytes, each picked from as many at `from`. The two may overlap.
template <std::size_t kCount>
HWY_INLINE void PickBytes(const std::uint8_t* from, const std::uint8_t* picks, std::uint8_t* to) {
#if HWY_TARGET == HWY_SCALAR
  std::array<std::uint8_t, kCount> all;
  std::copy_n(from, kCount, all.data());
  for (std::size_t i = 0; i < kCount; ++i) to[i] = all[picks[i]];
#else
  const hn::FixedTag<std::uint8_t, kCount> tag;
  hn::StoreU(hn::TableLookupBytes(hn::LoadU(tag, from), hn::LoadU(tag, picks)), tag, to);
#endif
}

// Stores 16 bytes, each picked from the 8 at `low` and then the 8 at `high`. It reads 16 of each.
HWY_INLINE void PickFromHalves(const std::uint8_t* low, const std::uint8_t* high,
                               const std::uint8_t* picks, std::uint8_t* to) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = 0; i < 16; ++i) to[i] = picks[i] < 8 ? low[picks[i]] : high[picks[i] - 8];
#else
  const hn::Full128<std::uint8_t> tag;
  const auto both = hn::ConcatLowerLower(tag, hn::LoadU(tag, high), hn::LoadU(tag, low));
  hn::StoreU(hn::TableLookupBytes(both, hn::LoadU(tag, picks)), tag, to);
#endif
}

// Loads bytes into 16-bit lanes.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> ReadWidened(Tag tag, const std::uint8_t* from) {
  return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), from));
}

// Stores 16-bit lanes that are below 256 as bytes.
template <typename Tag>
HWY_INLINE void WriteLowBytes(Tag /*tag*/, hn::Vec<Tag> lanes, std::uint8_t* to) {
  const hn::Rebind<std::uint8_t, Tag> narrow;
  hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(hn::RebindToSigned<Tag>(), lanes)), narrow, to);
}

// Unlike Iota, it takes no step for each lane.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> PositionsFrom(Tag tag, std::size_t first) {
  static constexpr auto kLanes = [] {
    std::array<hn::TFromD<Tag>, kMaxLanes> lanes{};
    for (std::size_t i = 0; i < kMaxLanes; ++i) lanes[i] = static_cast<hn::TFromD<Tag>>(i);
    return lanes;
  }();
  return hn::Add(hn::LoadU(tag, kLanes.data()), hn::Set(tag, static_cast<hn::TFromD<Tag>>(first)));
}

// Calls `use(tag, first)` for each vector of 16-bit lanes in `size`. The last overlaps the one
// before, and fewer than a vector go one by one.
template <typename Use>
HWY_INLINE void ForEachVector(std::size_t size, Use use) {
  const hn::CappedTag<std::uint16_t, 16> many;
  if (size < hn::Lanes(many)) {
    for (std::size_t first = 0; first < size; ++first)
      use(hn::CappedTag<std::uint16_t, 1>(), first);
    return;
  }
  const std::size_t last = size - hn::Lanes(many);
  for (std::size_t first = 0; first < last; first += hn::Lanes(many)) use(many, first);
  use(many, last);
}

}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
