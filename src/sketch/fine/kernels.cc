#include "sketch/fine/kernels.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sketch/fine/kernels.cc"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace footfall::fine::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint16_t, kValuesPerBlock> kValues;

void RaiseValues(std::string_view bytes, std::span<std::uint16_t> values) {
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(kValues)) {
    HWY_ALIGN std::uint16_t other[hn::MaxLanes(kValues)];
    hwy::CopyBytes<sizeof other>(&bytes[i * sizeof *other], other);
    hn::StoreU(hn::Max(hn::LoadU(kValues, &values[i]), hn::Load(kValues, other)), kValues,
               &values[i]);
  }
}

HWY_INLINE auto ReadShifted(const std::uint16_t* from, int bits) {
  return hn::ShiftRightSame(hn::LoadU(kValues, from), bits);
}

Verdicts Compare(const Comparison& values, int ignored_bits) {
  std::size_t known = 0;
  std::size_t hits = 0;
  for (std::size_t i = 0; i < values.visitors.size(); i += hn::Lanes(kValues)) {
    const auto own = ReadShifted(&values.visitors[i], ignored_bits);
    const auto lowest = ReadShifted(values.lowest_wanted + i, ignored_bits);
    const auto highest = ReadShifted(values.highest_wanted + i, ignored_bits);
    const auto unwanted = ReadShifted(values.unwanted + i, ignored_bits);
    const auto is_known = hn::AndNot(hn::Eq(own, hn::Zero(kValues)),
                                     hn::Eq(own, hn::Max(own, hn::Max(highest, unwanted))));
    const auto fits = hn::AndNot(hn::Eq(own, unwanted), hn::Eq(own, lowest));
    known += hn::CountTrue(kValues, is_known);
    hits += hn::CountTrue(kValues, hn::And(is_known, fits));
  }
  return {hits, known - hits};
}

std::uint64_t CountCommonBits(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b) {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += std::popcount(a[i] & b[i]);
  return count;
}

}  // namespace
}  // namespace footfall::fine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace footfall::fine {

HWY_EXPORT(RaiseValues);
HWY_EXPORT(Compare);
HWY_EXPORT(CountCommonBits);

void RaiseValues(std::string_view bytes, std::span<std::uint16_t> values) {
  HWY_DYNAMIC_DISPATCH(RaiseValues)(bytes, values);
}

Verdicts Compare(const Comparison& values, int ignored_bits) {
  return HWY_DYNAMIC_DISPATCH(Compare)(values, ignored_bits);
}

std::uint64_t CountCommonBits(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b) {
  return HWY_DYNAMIC_DISPATCH(CountCommonBits)(a, b);
}

}  // namespace footfall::fine
#endif
