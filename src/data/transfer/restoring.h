// UV.RESTORE. A dump only ever fills a gap: nothing is merged, so no view is counted twice.
//
// Dumps come one at a time, and any of them may be refused or never sent. So the ledger names a
// roll-up as the holder of a part only once that roll-up is back, and the part is lost until then.
#pragma once

#include "base/status.h"
#include "data/series/failure.h"
#include "data/series/series.h"
#include "data/transfer/dump.h"

namespace footfall::series {

// It needs the shard, and logs what it changes. False if the series has all of it already.
//
// A failure changes nothing. It is kAlreadyExists if other data of the span's days is in the way,
// kFailedPrecondition for another identity, and
// kPermissionDenied, with the key as its message, if `may_write` refuses one.
absl::StatusOr<bool> RestoreDump(const Series& series, const Dump& dump, const MayUse& may_write);

}  // namespace footfall::series
