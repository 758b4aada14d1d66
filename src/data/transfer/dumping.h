// UV.SPANS and UV.DUMP. Each needs the shard, and changes nothing.
#pragma once

#include <optional>

#include "data/series/failure.h"
#include "data/series/query.h"
#include "data/series/series.h"
#include "data/transfer/dump.h"

namespace footfall::series {

// The period's days that have anything stored, and such roll-ups as lie wholly inside it: what
// UV.DEL would remove. They are in the order in which they must be restored.
Spans StoredSpans(const Series& series, const Period& period);

// What the ledger says of the period, for the days and roll-ups that have nothing stored. It is
// restored after the spans.
Dump DumpLedger(const Series& series, const Period& period);

// `dump` must be new.
std::optional<Failure> DumpSpan(const Series& series, Span span, const MayUse& may_read,
                                Dump& dump);

// Whether any of the day's hours or minutes are still kept.
bool HasReceipt(const Series& series, Day day);

}  // namespace footfall::series
