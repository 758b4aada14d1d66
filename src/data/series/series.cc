#include "data/series/series.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "data/keyspace/entry.h"
#include "data/keyspace/slot.h"

namespace footfall::series {
namespace {

constexpr std::string_view kViewsEnding = ":pv";

// A change inside the hash tag would move the key to another slot.
std::optional<std::size_t> FindSegment(std::string_view name, std::string_view segment,
                                       std::size_t from = 0) {
  const std::string_view tag = keyspace::HashTagOf(name);
  for (std::size_t at = from; at < name.size();) {
    const std::size_t end = std::min(name.find(':', at), name.size());
    const bool is_in_tag = !tag.empty() && &name[at] >= tag.data() && &name[at] <= &tag.back();
    if (!is_in_tag && name.substr(at, end - at) == segment) return at;
    at = end + 1;
  }
  return std::nullopt;
}

}  // namespace

Series::Series(std::string_view name, Policies policies)
    : name_(name), policy_(&calendar::PolicyFor(name, policies)) {}

std::string Series::Prefix(Measure measure) const {
  std::string prefix;
  prefix.reserve(name_.size() + kMaxSuffixBytes);
  prefix += name_;
  if (measure == Measure::kVisitors) return prefix;
  if (const std::optional<std::size_t> at = FindSegment(name_, "uv")) {
    prefix[*at] = 'p';
  } else {
    prefix += kViewsEnding;
  }
  return prefix;
}

std::string Series::KeyName(Measure measure, Span span) const {
  std::string name = Prefix(measure);
  AppendSuffix(name, span, policy_->day_format);
  return name;
}

std::int64_t Series::DeadlineOf(Span span) const {
  const auto expiry = span.unit ? policy_->DayOfExpiry(span.day, *span.unit) : std::nullopt;
  return expiry ? policy_->zone.StartOf(*expiry) : keyspace::kNoDeadline;
}

Spans Series::KeptRollUps(Day day, Day today) const {
  Spans spans;
  for (const Unit unit : {Unit::kWeek, Unit::kMonth}) {
    if (policy_->Keeps(day, unit, today)) spans.push_back({unit, day});
  }
  if (policy_->all_time) spans.push_back(calendar::kAllTime);
  return spans;
}

Spans Series::TargetsOf(Day day, Day today) const {
  if (policy_->Keeps(day, Unit::kDay, today)) return {{Unit::kDay, day}};
  return KeptRollUps(day, today);
}

Names SeriesWithViewsAt(std::string_view prefix, Policies policies) {
  Names names;
  const auto consider = [&](std::string name) {
    const Series series(name, policies);
    if (series.policy().count_views && series.Prefix(Measure::kViews) == prefix) {
      names.push_back(std::move(name));
    }
  };
  for (auto at = FindSegment(prefix, "pv"); at; at = FindSegment(prefix, "pv", *at + 3)) {
    std::string name{prefix};
    name[*at] = 'u';
    consider(std::move(name));
  }
  if (prefix.ends_with(kViewsEnding)) {
    consider(std::string{prefix.substr(0, prefix.size() - kViewsEnding.size())});
  }
  return names;
}

std::int64_t DeadlineOfNewKey(std::string_view name, Policies policies, std::int64_t now_ms) {
  const auto split = policies.empty() ? std::nullopt : calendar::SplitKeyName(name);
  if (!split || !split->span.is_day()) return keyspace::kNoDeadline;
  const std::int64_t deadline_ms = Series(split->prefix, policies).DeadlineOf(split->span);
  return deadline_ms > now_ms ? deadline_ms : keyspace::kNoDeadline;
}

}  // namespace footfall::series
