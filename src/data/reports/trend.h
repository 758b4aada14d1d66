#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/reports/reader.h"

namespace footfall::series {

struct TrendStep {
  enum class Status { kOk, kPartial, kMissing, kExpired, kFuture };

  std::string label;
  Status status;
  // Only if the step is ok or partial.
  std::optional<std::uint64_t> visitors;
  std::optional<std::int64_t> views;
};
using Trend = std::vector<TrendStep>;

std::string_view NameOf(TrendStep::Status status);

// What decides the status of a step.
struct StepFacts {
  // `days` are those that were read, of the `whole` days that the step stands for.
  static StepFacts Of(const Reading& reading, Days days, Days whole, Day today);
  TrendStep::Status status() const;

  bool has_key = false;
  bool has_expired_day = false;
  bool has_only_expired_days = false;
  bool lacks_more = false;  // A past day is missing, or some visitors are not in what was read.
  bool is_future = false;
};

TrendStep MakeStep(std::string label, const StepFacts& facts, const Reading& reading);

// Each step is counted as a period of its own, cut to `days`.
std::optional<Failure> ReadTrend(const Reader& reader, const Query& query, Days days, Unit unit,
                                 Trend& trend);
// A step for each interval.
std::optional<Failure> ReadTrend(const Reader& reader, const Query& query,
                                 const Intervals& intervals, Trend& trend);

}  // namespace footfall::series
