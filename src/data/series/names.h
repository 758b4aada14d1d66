// The names of a series and of its keys.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "data/calendar/policy.h"
#include "data/calendar/span.h"

namespace footfall::series {

using calendar::Day;
using calendar::Days;
using calendar::Policy;
using calendar::Span;
using calendar::Spelling;
using calendar::Unit;

inline constexpr Spelling kSpellings[] = {Spelling::kCompact, Spelling::kDashed};

// A span has a sketch of its visitors, and may have a counter of its views.
enum class Measure { kVisitors, kViews };
inline constexpr Measure kMeasures[] = {Measure::kVisitors, Measure::kViews};

// Accepts an untrusted name.
absl::Status CheckName(std::string_view series);

// The prefix of a series' views is its name with the first `uv` segment outside its hash tag as
// `pv`, or else with this at its end.
inline constexpr std::string_view kViewsEnding = ":pv";
std::optional<std::size_t> FindUvSegment(std::string_view series);

std::string PrefixOf(std::string_view series, Measure measure);
std::string KeyName(std::string_view series, Measure measure, Span span, Spelling spelling);

// The series that would count their views under `prefix`. `shop:pv` fits `shop:uv` and `shop`.
using Names = absl::InlinedVector<std::string, 2>;
Names SeriesWithViewsAt(std::string_view prefix);

}  // namespace footfall::series
