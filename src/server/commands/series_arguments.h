// What the UV commands' arguments stand for. A Read function that returns nothing has already
// replied with the error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "data/series/failure.h"
#include "data/series/query.h"
#include "data/series/series.h"
#include "server/commands/handler.h"

namespace footfall::commands {

// The series and the period after them. UV.OVERLAP has a second such query.
std::size_t CountQueries(const Request& request);
absl::StatusOr<series::Query> ParseQuery(const Request& request, std::size_t index,
                                         series::PolicyView& policies, std::int64_t now_ms);
std::optional<series::Query> ReadQuery(Call& call, std::size_t index = 0);

// The series in that argument. It refers to Call::policies.
std::optional<series::Series> ReadSeries(Call& call, std::size_t argument = 1);

// Replies with the error.
void RefuseSeries(Call& call, const series::Failure& failure);

}  // namespace footfall::commands
