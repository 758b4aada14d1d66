#include "data/series/reader.h"

#include <algorithm>
#include <string>

#include "data/series/cover.h"
#include "data/series/key_finder.h"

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
    absl::Status status =
        may_read_(key.name()) ? visitors.list.Add(key.value()) : absl::PermissionDeniedError("");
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
    return may_read_(key.name()) && views && !__builtin_add_overflow(total, *views, &total);
  };

  const std::vector<Span> enclosed = EnclosedRollUps(query);
  for (const Series& series : query.series) {
    if (!series.policy().count_views) return std::nullopt;
    KeyFinder finder(database_, series.Prefix(Measure::kViews));
    std::vector<bool> has_key(query.days.size());
    for (Day day = query.days.first; day <= query.days.last; ++day) {
      for (const Spelling spelling : kSpellings) {
        const KeyHandle key = finder.Open({Unit::kDay, day}, spelling);
        if (key.exists()) has_key[day - query.days.first] = true;
        if (!add(key)) return std::nullopt;
      }
    }
    std::vector<Span> found;
    std::vector<Span> absent;
    for (const Span span : enclosed) {
      if (span.unit && !series.policy().Keeps(span.day, *span.unit, query.today)) continue;
      (finder.Open(span).exists() ? found : absent).push_back(span);
    }
    const auto chosen =
        query.is_all_time ? found : DisjointCover(query, series, found, absent, has_key);
    if (!chosen) return std::nullopt;
    for (const Span roll_up : *chosen) {
      if (!add(finder.Open(roll_up))) return std::nullopt;
    }
  }
  return found_any ? std::optional(total) : std::nullopt;
}

}  // namespace footfall::series
