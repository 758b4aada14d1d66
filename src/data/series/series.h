#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "data/calendar/policy.h"
#include "data/calendar/span.h"

namespace footfall::series {

using calendar::Day;
using calendar::Days;
using calendar::Span;
using calendar::Spelling;
using calendar::Unit;

// The longest name that commands take. It bounds the work of naming a period's keys.
inline constexpr std::size_t kMaxNameBytes = 1024;
// Enough for all that a key adds to that name.
inline constexpr std::size_t kMaxSuffixBytes = sizeof ":pv:month:202611";

using Policies = std::span<const calendar::Policy>;

inline constexpr std::size_t kMaxRollUps = 3;  // Of one day.
using Spans = absl::InlinedVector<Span, kMaxRollUps>;

// A span has a sketch of its visitors, and may have a counter of its views.
enum class Measure { kVisitors, kViews };

// The names of a series' keys, and what its policy means for them. It refers to both arguments.
class Series {
 public:
  Series(std::string_view name, Policies policies);

  std::string_view name() const { return name_; }
  const calendar::Policy& policy() const { return *policy_; }

  // What the names of its keys start with. For views that is the series' name with the first `uv`
  // segment outside its hash tag as `pv`, or else with `:pv` at its end.
  std::string Prefix(Measure measure) const;

  // A day is spelled as the policy writes it.
  std::string KeyName(Measure measure, Span span) const;

  // keyspace::kNoDeadline if the policy gives none.
  std::int64_t DeadlineOf(Span span) const;

  // Those of the day's week, month and all time that the policy still keeps.
  Spans KeptRollUps(Day day, Day today) const;

  // Where an event of that day goes: the day while it is kept, and then its roll-ups.
  Spans TargetsOf(Day day, Day today) const;

 private:
  std::string_view name_;
  const calendar::Policy* policy_;
};

// The series that would count their views under `prefix`. `shop:pv` fits `shop:uv` and `shop`.
using Names = absl::InlinedVector<std::string, 2>;
Names SeriesWithViewsAt(std::string_view prefix, Policies policies);

// For a key that a Redis command creates: its policy's deadline if it is a day, and if that is
// still to come. Otherwise keyspace::kNoDeadline.
std::int64_t DeadlineOfNewKey(std::string_view name, Policies policies, std::int64_t now_ms);

}  // namespace footfall::series
