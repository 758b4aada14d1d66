#pragma once

#include <span>

#include "sketch/fine/set.h"

namespace footfall::fine {

// The visitors who are in all of the `wanted` sets, of which there must be one, and not in the
// `unwanted` one. It is exact if they all are.
//
// Otherwise it takes the visitors of the smallest wanted set. Those whose values no other set's
// registers exceed are a uniform sample of them, and for these the registers tell which sets have
// them. So the error falls with that set's share of the union.
Cardinality CountIntersection(std::span<const Set> wanted, const Set& unwanted = {});

}  // namespace footfall::fine
