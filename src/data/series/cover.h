#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/series/query.h"

namespace footfall::series {

// Views add up, so a day must not count in both its week and its month. Of the kept weeks and
// months that have a key, this chooses some that do not overlap, and that cover every day which may
// have passed into them. Empty if none do. A day has not if one of its roll-ups is `without_key`.
//
// `has_key` says which of the query's days have views of their own. A kept day that has none may
// have been rolled up early by an application's TTL, so as many of those are covered as can be.
std::optional<std::vector<Span>> DisjointCover(const Query& query, const Series& series,
                                               std::span<const Span> with_key,
                                               std::span<const Span> without_key,
                                               const std::vector<bool>& has_key);

}  // namespace footfall::series
