#include "series/reader.h"

#include <algorithm>
#include <string>

#include "series/key_finder.h"

namespace footfall::series {
namespace {

using keyspace::KeyHandle;

// The weeks and months that lie wholly inside the period, or all time.
std::vector<Span> EnclosedRollUps(const Query& query) {
  if (query.is_all_time) return {calendar::kAllTime};
  std::vector<Span> spans;
  for (const Unit unit : {Unit::kWeek, Unit::kMonth}) {
    Day start = StartAfter(query.days.first - 1, unit, 1);
    for (; query.Encloses({unit, start}); start = StartAfter(start, unit, 1)) {
      spans.push_back({unit, start});
    }
  }
  return spans;
}

// Views add up, so a day must not count in both its week and its month. This picks roll-ups that do
// not overlap, and that between them cover each day that is only in a roll-up. Empty if none do.
std::optional<std::vector<Span>> DisjointRollUps(const Query& query, const Series& series) {
  if (query.is_all_time) return {{calendar::kAllTime}};
  const calendar::Policy& policy = series.policy();
  const Day first = query.days.first;

  // From each day on, the largest first step of a way to the period's end, if there is a way.
  std::vector<std::optional<Unit>> steps(query.days.size() + 1);
  steps.back() = Unit::kDay;
  for (Day day = query.days.last; day >= first; --day) {
    for (const Unit unit : {Unit::kDay, Unit::kWeek, Unit::kMonth}) {
      const Days days = Around(day, unit);
      if (days.first != day || !query.days.Contains(days) || !steps[days.last + 1 - first])
        continue;
      if (policy.Keeps(day, unit, query.today) ||
          (unit == Unit::kDay && query.HasLost(series, day))) {
        steps[day - first] = unit;
      }
    }
  }

  std::vector<Span> spans;
  for (Day day = first; day <= query.days.last;) {
    const std::optional<Unit> unit = steps[day - first];
    if (!unit) return std::nullopt;
    if (*unit != Unit::kDay) spans.push_back({unit, day});
    day = StartAfter(day, *unit, 1);
  }
  return spans;
}

}  // namespace

std::optional<std::uint64_t> Visitors::Count() const {
  if (!found()) return std::nullopt;
  const auto sketches = list.sketches();
  return sketches.size() == 1 ? sketches[0]->registers().Estimate() : hll::CountUnion(sketches);
}

std::vector<Day> Visitors::MissingDays(const Query& query) const {
  std::vector<Day> missing;
  for (Day day = query.days.first; day <= std::min(query.days.last, query.today); ++day) {
    if (!has_key[day - query.days.first] && query.KeepsDay(day)) missing.push_back(day);
  }
  return missing;
}

absl::StatusOr<Visitors> Reader::ReadVisitors(const Query& query) {
  Visitors visitors{.has_key = std::vector<bool>(query.days.size())};
  const auto add = [&](KeyHandle& key) {
    absl::Status status = user_.MayAccess(key.name(), acl::Access::kRead)
                              ? visitors.list.Add(key.value())
                              : absl::PermissionDeniedError("");
    key.RecordAccess();
    return status.ok() ? status : absl::Status(status.code(), std::string{key.name()});
  };
  const std::vector<Span> roll_ups = EnclosedRollUps(query);

  for (const Series& series : query.series) {
    KeyFinder finder(database_, series.Prefix(Measure::kVisitors));
    // Days come first, because a day that is found to have expired changes its roll-ups.
    for (Day day = query.days.first; day <= query.days.last; ++day) {
      for (const Spelling spelling : kSpellings) {
        KeyHandle key = finder.Open({Unit::kDay, day}, spelling);
        if (!key.exists()) continue;
        FOOTFALL_RETURN_IF_ERROR(add(key));
        visitors.has_key[day - query.days.first] = true;
      }
    }
    for (const Span roll_up : roll_ups) {
      if (KeyHandle key = finder.Open(roll_up); key.exists()) FOOTFALL_RETURN_IF_ERROR(add(key));
    }
  }
  return visitors;
}

std::optional<std::int64_t> Reader::ReadViews(const Query& query) {
  std::int64_t total = 0;
  bool found_any = false;
  const auto add = [&](KeyHandle key) {
    if (!key.exists()) return true;
    found_any = true;
    key.RecordAccess();
    const std::optional<std::int64_t> views = key.value().ToInteger();
    return user_.MayAccess(key.name(), acl::Access::kRead) && views &&
           !__builtin_add_overflow(total, *views, &total);
  };

  for (const Series& series : query.series) {
    if (!series.policy().count_views) return std::nullopt;
    const std::optional<std::vector<Span>> roll_ups = DisjointRollUps(query, series);
    if (!roll_ups) return std::nullopt;
    KeyFinder finder(database_, series.Prefix(Measure::kViews));
    for (Day day = query.days.first; day <= query.days.last; ++day) {
      for (const Spelling spelling : kSpellings) {
        if (!add(finder.Open({Unit::kDay, day}, spelling))) return std::nullopt;
      }
    }
    for (const Span roll_up : *roll_ups) {
      if (!add(finder.Open(roll_up))) return std::nullopt;
    }
  }
  return found_any ? std::optional(total) : std::nullopt;
}

}  // namespace footfall::series
