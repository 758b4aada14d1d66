#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/series/reader.h"

namespace footfall::series {

struct TrendStep {
  enum class Status { kOk, kPartial, kMissing, kExpired, kFuture };

  Day first_day;
  Status status;
  // Only if the step is ok or partial.
  std::optional<std::uint64_t> visitors;
  std::optional<std::int64_t> views;
};

std::string_view NameOf(TrendStep::Status status);

// Each step is counted as a period of its own, cut to the query's days. Fails as the reader does.
absl::StatusOr<std::vector<TrendStep>> ReadTrend(Reader reader, const Query& query, Unit unit);

}  // namespace footfall::series
