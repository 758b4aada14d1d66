// What a command asks of one or more series.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "data/series/live_policies.h"
#include "data/series/names.h"

namespace footfall::series {

// Bounds the keys that one read may have to look up.
inline constexpr std::int64_t kMaxSeriesDays = 100'000;

struct Period {
  // Accepts untrusted text: what calendar::ParsePeriod does, `all`, and `all..` before any of
  // those.
  static absl::StatusOr<Period> Parse(std::string_view text, Day today);

  bool is_all_time() const { return is_from_start && days.last == calendar::kLastDay; }

  Days days;
  // It begins with `all`. Its days then start at calendar::kFirstDay, and what it costs depends on
  // what a series holds.
  bool is_from_start = false;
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

  const calendar::Zone& zone() const { return series.front().policy->zone; }

  absl::InlinedVector<Subject, 1> series;  // Each once. They share a time zone.
  Period period;
  Day today;
};

}  // namespace footfall::series
