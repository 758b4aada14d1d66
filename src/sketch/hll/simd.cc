#include "sketch/hll/simd.h"

#include <hwy/targets.h>

namespace footfall::hll {

// Highway lists the targets best first, and dispatches to the best.
std::string_view SimdTarget() {
  return hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
}

}  // namespace footfall::hll
