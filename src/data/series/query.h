// What a command asks of one or more series, and what their policies say of those days.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/series/series.h"

namespace footfall::series {

// A query looks up two keys for each series and day, under their locks.
inline constexpr std::int64_t kMaxSeriesDays = 100'000;

// Accepts an untrusted name.
absl::StatusOr<Series> ParseSeries(std::string_view name, Policies policies);

struct Query {
  // Accepts untrusted words. The query refers to the names and the policies.
  static absl::StatusOr<Query> Parse(std::span<const std::string_view> names,
                                     std::string_view period, Policies policies,
                                     std::int64_t now_ms);

  const calendar::Zone& zone() const { return series.front().policy().zone; }

  // Whether the span lies wholly inside the period.
  bool Encloses(Span span) const {
    return span.unit ? !is_all_time && days.Contains(Around(span.day, *span.unit)) : is_all_time;
  }

  // The days that any of the series has let go of, keeping no roll-up inside the period.
  std::vector<Day> ExpiredDays() const;
  // Whether the day is within keep-days for all of the series.
  bool KeepsDay(Day day) const;

  absl::InlinedVector<Series, 1> series;  // Each once. They share a time zone.
  Days days;                              // For all time, those whose keys are looked for.
  bool is_all_time = false;
  Day today;
};

}  // namespace footfall::series
