#include "data/series/first_release.h"

#include <algorithm>

namespace footfall::series {
namespace {

void TrackRollUp(const Series& series, Ledger& ledger, Span roll_up) {
  const auto exists = [&](Measure measure) {
    return series.Keys(measure).At(roll_up.number()) != 0;
  };
  for (const Measure measure : kMeasures) {
    if (measure == Measure::kViews && !series.policy().count_views) continue;
    if (exists(measure)) {
      ledger.Track(roll_up, measure);
    } else if (!exists(Measure::kVisitors)) {
      ledger.NoteEmpty(roll_up, measure);
    }
  }
}

// The days share those roll-ups.
void RecordDays(const Series& series, Ledger& ledger, Days days, const Spans& roll_ups) {
  RollUps holders = kNoRollUp;
  for (const Span roll_up : roll_ups) holders |= BitOf(roll_up);
  for (Day day = days.first; day <= days.last;) {
    const RunMap::Run key = series.Keys(Measure::kVisitors).RunFrom(day.number());
    const RunMap::Run record = ledger.map().RunFrom(day.number());
    const Days alike{day, Day::FromNumber(std::min({key.last, record.last, days.last.number()}))};
    day = alike.last + 1;
    if (key.value != 0 || record.value != 0) continue;
    ledger.AddPart(alike, Measure::kVisitors, holders);
    if (series.policy().count_views) ledger.AddPart(alike, Measure::kViews, holders);
    for (const Span roll_up : roll_ups) TrackRollUp(series, ledger, roll_up);
  }
}

}  // namespace

void RecordDaysOfFirstRelease(const Series& series) {
  const Policy& policy = series.policy();
  if (!policy.keep_days) return;
  const Day today = series.RetentionDay();
  Ledger ledger = series.ReadLedger();
  for (Day last = today - *policy.keep_days - 1; last >= calendar::kFirstDay;) {
    const Spans roll_ups = KeptRollUps(policy, last, today);
    Day first = calendar::kFirstDay;
    for (const Span roll_up : roll_ups) first = std::max(first, roll_up.days().first);
    RecordDays(series, ledger, {first, last}, roll_ups);
    last = first - 1;
  }
  series.WriteLedger(ledger);
}

}  // namespace footfall::series
