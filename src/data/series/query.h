// What a command asks of one or more series.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "data/series/live_policies.h"
#include "data/series/names.h"
#include "sketch/rows/selection.h"

namespace footfall::series {

// Bounds the keys that one read may have to look up.
inline constexpr std::int64_t kMaxSeriesDays = 100'000;

// Hours or minutes in a row. The end is not included.
struct Intervals {
  calendar::Resolution resolution;
  std::int64_t start_ms;
  std::int64_t end_ms;
};

struct Period {
  // Whether Query::Parse would take it for a period, if not necessarily for a valid one.
  static bool IsSpelledBy(std::string_view text);
  static Period Of(const Intervals& intervals, const calendar::Zone& zone);

  // Accepts untrusted text: what calendar::ParsePeriod does, `all`, and `all..` before any of
  // those.
  static absl::StatusOr<Period> Parse(std::string_view text, Day today);

  bool is_all_time() const { return is_from_start && days.last == calendar::kLastDay; }

  Days days;
  // It begins with `all`. Its days then start at calendar::kFirstDay, and what it costs depends on
  // what a series holds.
  bool is_from_start = false;
  // With `is_from_start`: it also has the week and the month of its last day, unless they hold a
  // later one.
  bool takes_open_roll_ups = false;
  // If it is only these parts of its days.
  std::optional<Intervals> intervals;
};

struct Query {
  struct Subject {
    std::string_view name;
    const Policy* policy;
  };

  // Accepts untrusted words. The query refers to the names and the policies.
  static absl::StatusOr<Query> Parse(std::span<const std::string_view> names,
                                     std::string_view period, PolicyView& policies,
                                     std::int64_t now_ms);

  // Fails if that many days of each series are too many.
  absl::Status CheckSize(Days days) const;
  // Fails unless the policy of each series keeps such intervals, and that many are not too many.
  absl::Status CheckIntervals(calendar::Resolution resolution, std::int64_t count) const;

  // Whether every series has high precision.
  bool wants_fine() const {
    return std::ranges::all_of(
        series, [](const Subject& subject) { return subject.policy->has_high_precision; });
  }

  const calendar::Zone& zone() const { return series.front().policy->zone; }

  absl::InlinedVector<Subject, 1> series;  // Each once. They share a time zone.
  Period period;
  Day today;
  rows::Filter filter;  // Parse leaves it empty.
};

}  // namespace footfall::series
