#pragma once

#include "data/series/series.h"

namespace footfall::series {

// Release 0.1 kept no ledger, and took the policy as proof of what had become of each day. This
// writes down what it assumed: a day that is past keep-days and has no key is in the roll-ups that
// the policy keeps, or else is lost. It leaves the days that the ledger has already.
void RecordDaysOfFirstRelease(const Series& series);

}  // namespace footfall::series
