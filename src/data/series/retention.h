// Brings the deadlines of existing keys into line with a policy.
#pragma once

#include <cstdint>

#include "data/series/series.h"

namespace footfall::series {

// Moves the deadlines that `earlier` gave, where the series' present policy keeps those keys for
// longer.
void ExtendDeadlines(const Series& series, const Policy& earlier);

// UV.POLICY APPLY: gives each key the policy's deadline, and expires those that are past it.
// Returns the number of keys that this concerned.
std::int64_t ApplyDeadlines(const Series& series);

}  // namespace footfall::series
