#pragma once

#include <string_view>
#include <vector>

#include "sketch/rows/ranking.h"
#include "sketch/rows/selection.h"

namespace footfall::rows {

// The true best values of the dimension. A line is partial if some of its value's visits may be
// under (other).
//
// A union is costly, and most values cannot be among the best: a value's rows list only so many
// registers, which bounds its count. So one quick pass adds those up for each bucket, and only the
// buckets that have a chance are counted.
std::vector<Line> BreakDown(const Selection& selection, std::string_view dimension,
                            Ranking ranking);

}  // namespace footfall::rows
