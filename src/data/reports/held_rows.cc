#include "data/reports/held_rows.h"

#include <algorithm>

#include "data/keyspace/sketch_list.h"
#include "data/reports/disjoint_cover.h"

namespace footfall::series {

std::optional<Failure> HeldRows::Find(const Series& series, const Ledger& ledger,
                                      const Coverage& coverage, Days days) {
  std::optional<Failure> failure;
  for (const RunMap::Run& run : coverage.keys.runs()) {
    for (int number = run.first; number <= run.last; ++number) {
      RunMap keys;
      keys.Set(number, number, run.value);
      keyspace::SketchList sketches;
      series.ForEachKey(Measure::kVisitors, keys, [&](keyspace::KeyHandle& key, Span) {
        key.RecordAccess();
        const absl::Status status = sketches.AddGenuine(key.value());
        if (!status.ok()) failure = Failure::OfSketch(status, key.name());
      });
      if (failure) return failure;
      const Span span = Span::FromNumber(number);
      const StoredRows rows(series.details(), span);
      const RowState state = rows.StateBeside(sketches.sketches());
      spans_.push_back({span, state, state == RowState::kNone ? nullptr : rows.table()});
    }
  }
  if (!spans_.empty() && !spans_.back().span.is_day())
    ChooseRollUpsForViews(ledger, coverage, days);
  return std::nullopt;
}

std::optional<std::int64_t> HeldRows::TotalViews() const {
  std::uint64_t views = 0;
  for (const OfSpan& each : spans_) {
    if (each.state != RowState::kWhole || !has_each_view_once_ || !each.table->contents().has_views)
      return std::nullopt;
    if (each.counts_views) views += each.table->views();
  }
  return static_cast<std::int64_t>(views);
}

// A row's views are wherever its visitors are, so they go by the visitors' parts.
void HeldRows::ChooseRollUpsForViews(const Ledger& ledger, const Coverage& coverage, Days days) {
  std::vector<Holders> parts;
  ledger.map().ForEach(days.first.number(), days.last.number(), [&](RunMap::Run run) {
    for (Day day = Day::FromNumber(run.first); day.number() <= run.last;) {
      const Parts own = Ledger::PartsIn(run.value, Measure::kVisitors);
      own.ForEach([&](RollUps holders) {
        Holders part;
        for (const RollUps bit : kEachRollUp) {
          const int number = RollUpOf(day, bit).number();
          if ((holders & bit) != 0 && coverage.keys.At(number) != 0)
            part.counters.push_back(number);
        }
        if (!part.counters.empty() && (parts.empty() || parts.back() != part))
          parts.push_back(part);
      });
      if ((own.Holders() & (kItsWeek | kItsMonth)) == 0) break;
      day = std::min(RollUpOf(day, kItsWeek).days().last, RollUpOf(day, kItsMonth).days().last) + 1;
    }
  });
  const std::optional<std::vector<int>> chosen = DisjointCover(parts, {});
  has_each_view_once_ = chosen.has_value();
  for (OfSpan& each : spans_) {
    if (chosen && !each.span.is_day())
      each.counts_views = std::ranges::count(*chosen, each.span.number()) > 0;
  }
}

}  // namespace footfall::series
