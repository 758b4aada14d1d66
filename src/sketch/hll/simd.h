#pragma once

#include <string_view>

namespace footfall::hll {

// Highway's name for the instructions that the kernels use on this CPU, such as "AVX2".
std::string_view SimdTarget();

}  // namespace footfall::hll
