// The kernels' vector of bytes. It is included once for each instruction set, so its guard flips
// with Highway's.
#if defined(FOOTFALL_SKETCH_HLL_VECTORS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTFALL_SKETCH_HLL_VECTORS_H
#undef FOOTFALL_SKETCH_HLL_VECTORS_H
#else
#define FOOTFALL_SKETCH_HLL_VECTORS_H
#endif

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

}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
