#pragma once

#include <cstdint>
#include <optional>

#include "data/series/failure.h"
#include "data/series/query.h"
#include "data/series/series.h"

namespace footfall::series {

// UV.DEL: removes the period's keys and details, and forgets what its days had lost. Sets
// `day_count` to the number of days that had either. A failure changes nothing.
std::optional<Failure> DeletePeriod(const Series& series, const Period& period,
                                    const MayUse& may_write, std::int64_t& day_count);

// UV.RENAME: moves every key with its deadline, the details and the ledger. It needs both shards. A
// failure changes nothing.
std::optional<Failure> Rename(const Series& from, const Series& to, const MayUse& may_take,
                              const MayUse& may_write);

}  // namespace footfall::series
