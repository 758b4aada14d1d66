// The kernels' vectors of bytes and of registers. It is included once for each instruction set, so
// its guard flips with Highway's.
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
#include <span>

#include <hwy/highway.h>

#include "sketch/hll/register.h"

HWY_BEFORE_NAMESPACE();
namespace footfall::hll::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr std::size_t kMaxLanes = 64;  // So that a mask fits in a word.
using ByteTag = hn::CappedTag<std::uint8_t, kMaxLanes>;
using Bytes = hn::Vec<ByteTag>;
inline constexpr ByteTag kBytes;

HWY_INLINE Bytes Splat(std::uint8_t value) { return hn::Set(kBytes, value); }
HWY_INLINE Bytes Read(const std::uint8_t* from) { return hn::LoadU(kBytes, from); }
HWY_INLINE void Write(Bytes bytes, std::uint8_t* to) { hn::StoreU(bytes, kBytes, to); }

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
  static_assert(sizeof(Register) == 2 * sizeof(std::uint16_t));
  const auto use_all = [&](auto tag) HWY_ATTR {
    for (std::size_t next = 0; next < size; next += hn::Lanes(tag)) {
      use(tag, std::min(next, size - hn::Lanes(tag)));
    }
  };
  const hn::CappedTag<std::uint16_t, 16> many;
  size >= hn::Lanes(many) ? use_all(many) : use_all(hn::CappedTag<std::uint16_t, 1>());
}

// `make(tag, first, indexes, ranks)` gives a vector of them.
template <typename Make>
HWY_INLINE void WriteRegisters(std::size_t size, Register* registers, Make make) {
  ForEachVector(size, [&](auto tag, std::size_t first) HWY_ATTR {
    hn::Vec<decltype(tag)> indexes, ranks;
    make(tag, first, indexes, ranks);
    hn::StoreInterleaved2(indexes, ranks, tag, &registers[first].index);
  });
}

// Calls `use(tag, first, indexes, ranks)`.
template <typename Use>
HWY_INLINE void ReadRegisters(std::span<const Register> registers, Use use) {
  ForEachVector(registers.size(), [&](auto tag, std::size_t first) HWY_ATTR {
    hn::Vec<decltype(tag)> indexes, ranks;
    hn::LoadInterleaved2(tag, &registers[first].index, indexes, ranks);
    use(tag, first, indexes, hn::And(ranks, hn::Set(tag, 0xff)));
  });
}

}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
