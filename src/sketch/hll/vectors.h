// The kernels' vector of bytes. It is included once for each instruction set, so its guard flips
// with Highway's.
#if defined(FOOTFALL_SKETCH_HLL_VECTORS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTFALL_SKETCH_HLL_VECTORS_H
#undef FOOTFALL_SKETCH_HLL_VECTORS_H
#else
#define FOOTFALL_SKETCH_HLL_VECTORS_H
#endif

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

}  // namespace footfall::hll::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
