#include "data/transfer/dumping.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "data/keyspace/sketch_list.h"
#include "data/series/coverage.h"
#include "data/series/stored_fine.h"

namespace footfall::series {
namespace {

// In order, and some may be empty.
using SpanRanges = std::vector<Enclosed::Range>;

SpanRanges RangesOfPeriod(const Series& series, const Ledger& ledger, const Period& period) {
  const Enclosed enclosed(period, ledger, series.Today());
  SpanRanges ranges = {{period.days.first.number(), period.days.last.number()}};
  ranges.insert(ranges.end(), enclosed.ranges().begin(), enclosed.ranges().end());
  return ranges;
}

Ledger LedgerWithin(Ledger ledger, const SpanRanges& ranges) {
  int next = 0;
  for (const auto [first, last] : ranges) {
    if (first > last) continue;
    if (next < first) ledger.Forget(next, first - 1);
    next = last + 1;
  }
  if (next <= Span::kAllTimeNumber) ledger.Forget(next, Span::kAllTimeNumber);
  return ledger;
}

// Counters that another series shares are left to that one.
bool OwnsKeysOf(const Series& series, Measure measure) {
  return measure == Measure::kVisitors || !series.FindSharerOfViews();
}

std::optional<Failure> DumpKeys(const Series& series, Span span, Measure measure,
                                const MayUse& may_read, Dump& dump) {
  for (const Spelling spelling : kSpellings) {
    if ((series.Keys(measure).At(span.number()) & keyspace::KeyBit(spelling)) == 0) continue;
    const std::string name = KeyName(series.name(), measure, span, spelling);
    if (may_read && !may_read(name)) return Failure{Failure::Kind::kForbidden, name};
    keyspace::KeyHandle key = series.Open(name);
    if (measure == Measure::kViews) {
      if (!Holds(key.value(), measure)) return Failure{Failure::Kind::kNotACounter, name};
    } else if (const absl::Status sound = keyspace::SketchList().AddGenuine(key.value());
               !sound.ok()) {
      return Failure::OfSketch(sound, name);
    }
    dump.keys.push_back({measure, spelling, key.value()});
    if (measure == Measure::kViews || !series.policy().has_high_precision) continue;
    if (const fine::Sketch* fine = FindFine(series.details(), key, span))
      dump.keys.back().fine = *fine;
  }
  return std::nullopt;
}

void DumpIntervals(const Series& series, Day day, Dump& dump) {
  const auto take = [&](std::string_view kind, std::int64_t number) {
    const ReservedKey stored = series.details().Open(kind, number);
    if (!stored.key.exists()) return;
    dump.interval_keys.push_back(
        {std::string(kind), number, stored.key.deadline_ms(), stored.key.value()});
  };
  const calendar::Zone& zone = series.policy().zone;
  for (const IntervalKinds& kinds : kIntervalKinds) {
    // Those that were counted in another zone are never read.
    if (!series.details().Open(kinds.receipt, day.number()).bytes().ends_with(' ' + zone.name()))
      continue;
    take(kinds.receipt, day.number());
    for (std::int64_t at_ms = zone.StartOf(day), end_ms = zone.StartOf(day + 1); at_ms < end_ms;
         at_ms = zone.EndOfInterval(at_ms, kinds.resolution)) {
      take(kinds.visitors, at_ms / 1000);
      take(kinds.views, at_ms / 1000);
    }
  }
}

}  // namespace

Spans StoredSpans(const Series& series, const Period& period) {
  const Ledger ledger = series.ReadLedger();
  RunMap stored;
  for (const auto [first, last] : RangesOfPeriod(series, ledger, period)) {
    for (const Measure measure : kMeasures) {
      if (!OwnsKeysOf(series, measure)) continue;
      series.Keys(measure).ForEach(first, last,
                                   [&](RunMap::Run run) { stored.Set(run.first, run.last, 1); });
      ledger.map().ForEach(std::max(first, Span::kFirstWeekNumber), last, [&](RunMap::Run run) {
        if (Ledger::IsEmpty(run.value, measure)) stored.Set(run.first, run.last, 1);
      });
    }
  }
  // Hours may outlast their day's key.
  const Day today = series.RetentionDay();
  for (Day day = std::max(period.days.first, today - calendar::kMaxKeepHours / 24 - 2);
       day <= std::min(period.days.last, today); ++day) {
    if (HasReceipt(series, day)) stored.Set(day.number(), day.number(), 1);
  }

  Spans spans;
  for (const RunMap::Run& run : stored.runs()) {
    for (int number = run.first; number <= run.last; ++number)
      spans.push_back(Span::FromNumber(number));
  }
  // Months hold the most days, and a ledger that grows long joins only those that none holds.
  std::stable_partition(std::ranges::find_if_not(spans, &Span::is_day), spans.end(),
                        [](Span span) { return span.unit == Unit::kMonth; });
  return spans;
}

Dump DumpLedger(const Series& series, const Period& period) {
  const Ledger ledger = series.ReadLedger();
  Dump dump;
  dump.zone = series.policy().zone;
  dump.identity = series.policy().identity;
  dump.ledger = LedgerWithin(ledger, RangesOfPeriod(series, ledger, period));
  return dump;
}

std::optional<Failure> DumpSpan(const Series& series, Span span, const MayUse& may_read,
                                Dump& dump) {
  dump.zone = series.policy().zone;
  dump.identity = series.policy().identity;
  dump.span = span;
  dump.has_ended = span.is_day() && span.day < series.RetentionDay();
  dump.ledger = LedgerWithin(
      series.ReadLedger(),
      {{span.days().first.number(), span.days().last.number()}, {span.number(), span.number()}});
  for (const Measure measure : kMeasures) {
    if (!OwnsKeysOf(series, measure)) continue;
    if (auto failure = DumpKeys(series, span, measure, may_read, dump)) return failure;
  }
  if (!series.details().may_exist()) return std::nullopt;
  if (const ReservedKey rows = series.details().Open("rows", span.number());
      rows.key.exists() && dump.HasKey(Measure::kVisitors))
    dump.rows = rows.key.value();
  if (span.is_day()) DumpIntervals(series, span.day, dump);
  return std::nullopt;
}

bool HasReceipt(const Series& series, Day day) {
  return series.details().may_have_intervals() &&
         std::ranges::any_of(kIntervalKinds, [&](const IntervalKinds& kinds) {
           return series.details().Open(kinds.receipt, day.number()).key.exists();
         });
}

}  // namespace footfall::series
