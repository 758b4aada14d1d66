#pragma once

#include "base/status.h"

namespace footfall::hll {

// Fills sketches through every form, and checks their registers, bytes, unions and counts against
// a plain array. It exercises the kernels that this CPU runs, and takes some milliseconds.
absl::Status SelfTest();

}  // namespace footfall::hll
