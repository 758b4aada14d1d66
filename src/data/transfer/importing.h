// What makes an import count each line once: its bookmarks, and the views that are not its own.
#pragma once

#include <cstdint>
#include <optional>

#include "data/series/writer.h"
#include "sketch/rows/bookmark.h"

namespace footfall::series {

// In the day's rows, and in those of its roll-ups.
rows::Bookmarks BookmarksOf(const Series& series, Day day);
// Those in the day's own counters or rows, whoever brought them.
std::int64_t ViewsOf(const Series& series, Day day);

// As AddBatch, but it fails if the batch's bookmarks do not go on from the day's, or if the batch
// has views and so may have an application, which would then be counted twice.
std::optional<Failure> ImportBatch(const keyspace::Database& database, const Series& series,
                                   const Event& event, const Batch& batch);
// The batch takes the place of all that the day had. A failure changes nothing.
std::optional<Failure> ReplaceDay(const keyspace::Database& database, const Series& series,
                                  const Event& event, const Batch& batch, const MayUse& may_write);

}  // namespace footfall::series
