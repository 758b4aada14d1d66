#pragma once

#include <cstdint>
#include <optional>

#include "data/reports/trend.h"

namespace footfall::series {

// It keeps 16 KiB for each day of the window.
inline constexpr std::int64_t kMaxWindowDays = 1000;

// A trend in which each step counts the `window` days that end with its last day in `days`. Each
// day is read once, so the cost hardly grows with the window.
std::optional<Failure> ReadRollingTrend(const Reader& reader, const Query& query, Days days,
                                        Unit unit, std::int64_t window, Trend& trend);

}  // namespace footfall::series
