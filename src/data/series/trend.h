#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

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

// Each step is counted as a period of its own, cut to `days`.
std::optional<Failure> ReadTrend(const Reader& reader, const Query& query, Days days, Unit unit,
                                 std::vector<TrendStep>& steps);

}  // namespace footfall::series
