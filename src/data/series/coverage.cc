#include "data/series/coverage.h"

#include <algorithm>

namespace footfall::series {
namespace {

constexpr Enclosed::Range kNoSpans = {1, 0};

// Whether the ledger knows the days of all the roll-up's visitors.
bool IsDated(const Ledger& ledger, Span roll_up) {
  return ledger.IsTracked(roll_up, Measure::kVisitors) && !ledger.HasUndatedVisitors(roll_up);
}

// Whether it says that the roll-up holds nothing of a day after `last`.
bool HoldsNothingAfter(const Ledger& ledger, Span roll_up, Day last) {
  const Days later{last + 1, roll_up.days().last};
  return std::ranges::none_of(kMeasures, [&](Measure measure) {
    return ledger.LastDayIn(BitOf(roll_up), later, measure).has_value();
  });
}

Enclosed::Range RangeInside(const Period& period, const Ledger& ledger, Unit unit) {
  const Days days = period.days;
  const Span last{unit, days.last};
  const bool has_last =
      period.is_all_time() || (period.takes_open_roll_ups && IsDated(ledger, last) &&
                               HoldsNothingAfter(ledger, last, days.last));
  const int first = period.is_from_start ? Span{unit, days.first}.number()
                                         : Span{unit, days.first - 1}.number() + 1;
  return {first, has_last ? last.number() : Span{unit, days.last + 1}.number() - 1};
}

bool EnclosesAllTime(const Period& period, const Ledger& ledger, Day today) {
  if (!period.is_from_start) return false;
  if (!IsDated(ledger, calendar::kAllTime) && period.days.last < today) return false;
  if (!ledger.IsTracked(calendar::kAllTime, Measure::kVisitors)) return true;
  return HoldsNothingAfter(ledger, calendar::kAllTime, period.days.last);
}

Days DaysOfRun(RunMap::Run run) {
  return {Span::FromNumber(run.first).days().first, Span::FromNumber(run.last).days().last};
}

// For each day, the RollUps that lie inside the period.
struct RollUpsInside {
  RunMap read;   // Those whose parts are counted, the empty ones too.
  RunMap empty;  // Those that are known as empty.
};

RollUpsInside ChooseRollUps(const RunMap& all_keys, const Ledger& ledger, Day today,
                            Coverage& coverage) {
  RollUpsInside inside;
  const auto note = [&](RunMap& map, Days days, Span roll_up) {
    map.SetBits(days.first.number(), days.last.number(),
                static_cast<RunMap::Value>(BitOf(roll_up)));
  };
  for (const auto [first, last] : coverage.enclosed.ranges()) {
    ledger.map().ForEach(first, last, [&](RunMap::Run run) {
      if (!Ledger::IsEmpty(run.value, Measure::kVisitors)) return;
      for (RunMap* map : {&inside.read, &inside.empty})
        note(*map, DaysOfRun(run), Span::FromNumber(run.first));
    });
    all_keys.ForEach(first, last, [&](RunMap::Run run) {
      for (int number = run.first; number <= run.last; ++number) {
        const Span roll_up = Span::FromNumber(number);
        const Days days = roll_up.days();
        if (!ledger.IsTracked(roll_up, Measure::kVisitors)) {
          const Days past{days.first, std::min(days.last, today)};
          if (!all_keys.Covers(past.first.number(), past.last.number())) {
            note(coverage.found, past, roll_up);
          } else if (!ledger.HasPartIn(roll_up, Measure::kVisitors)) {
            continue;
          }
        }
        coverage.keys.Set(number, number, run.value);
        note(inside.read, days, roll_up);
      }
    });
  }
  return inside;
}

}  // namespace

Enclosed::Enclosed(const Period& period, const Ledger& ledger, Day today)
    : ranges_{RangeInside(period, ledger, Unit::kWeek), RangeInside(period, ledger, Unit::kMonth),
              EnclosesAllTime(period, ledger, today)
                  ? Range{Span::kAllTimeNumber, Span::kAllTimeNumber}
                  : kNoSpans} {}

bool Enclosed::Contains(Span roll_up) const {
  const int number = roll_up.number();
  return std::ranges::any_of(
      ranges_, [&](Range range) { return range.first <= number && number <= range.last; });
}

Coverage::Coverage(const RunMap& all_keys, const Ledger& ledger, const Period& period, Day today)
    : enclosed(period, ledger, today) {
  const int first = period.days.first.number();
  const int last = period.days.last.number();
  all_keys.ForEach(first, last, [&](RunMap::Run run) {
    keys.Set(run.first, run.last, run.value);
    days.Set(run.first, run.last, kHeld);
  });
  const RollUpsInside inside = ChooseRollUps(all_keys, ledger, today, *this);
  found.ForEach(first, last, [&](RunMap::Run run) { days.SetBits(run.first, run.last, kHeld); });

  ledger.map().ForEach(first, last, [&](RunMap::Run run) {
    const Parts parts = Ledger::PartsIn(run.value, Measure::kVisitors);
    for (int day = run.first; !parts.empty() && day <= run.last;) {
      const RunMap::Run in_read = inside.read.RunFrom(day);
      const RunMap::Run in_empty = inside.empty.RunFrom(day);
      const RunMap::Run in_found = found.RunFrom(day);
      const RunMap::Run own_key = all_keys.RunFrom(day);
      const int end =
          std::min({run.last, in_read.last, in_empty.last, in_found.last, own_key.last});
      const bool is_whole =
          parts.AreAllIn(in_read.value) || (in_found.value != 0 && own_key.value == 0);
      if (!is_whole || !parts.AreAllIn(in_empty.value))
        days.SetBits(day, end, is_whole ? kHeld : kLacking);
      day = end + 1;
    }
  });
}

std::vector<CutRollUp> FindCutRollUps(const RunMap& all_keys, const Ledger& ledger, Days days,
                                      const Enclosed& enclosed, Day today) {
  std::vector<CutRollUp> cut;
  if (all_keys.empty() || all_keys.runs().back().last < Span::kFirstWeekNumber) return cut;
  // Deadlines take a series' oldest days first, so a later day with no key and no record had no
  // visitor.
  Day first_known = std::min(today + 1, Day::FromNumber(all_keys.runs().front().first));
  ledger.map().ForEach(0, first_known.number(), [&](RunMap::Run run) {
    if (!Ledger::PartsIn(run.value, Measure::kVisitors).empty())
      first_known = std::min(first_known, Day::FromNumber(run.first));
  });
  for (const RollUps bit : kEachRollUp) {
    for (const Day end : {days.first, days.last}) {
      const Span roll_up = RollUpOf(end, bit);
      const Days shared{std::max(days.first, roll_up.days().first),
                        std::min({days.last, roll_up.days().last, first_known - 1})};
      if (shared.first > shared.last || enclosed.Contains(roll_up)) continue;
      if (all_keys.At(roll_up.number()) != 0 && !ledger.IsTracked(roll_up, Measure::kVisitors))
        cut.push_back({roll_up, shared});
    }
  }
  return cut;
}

std::optional<Days> KnownDays(const RunMap& all_keys, const Ledger& ledger, Day today) {
  std::optional<Days> known;
  const auto widen = [&](Days days) {
    if (days.first <= days.last) known = Widen(known, days);
  };
  all_keys.ForEach(0, calendar::kLastDay.number(), [&](RunMap::Run run) { widen(DaysOfRun(run)); });
  all_keys.ForEach(Span::kFirstWeekNumber, Span::kAllTimeNumber - 1, [&](RunMap::Run run) {
    for (int number = run.first; number <= run.last; ++number) {
      const Span roll_up = Span::FromNumber(number);
      const Days past{std::max(roll_up.days().first, calendar::kFirstDay),
                      std::min(roll_up.days().last, today)};
      if (!ledger.IsTracked(roll_up, Measure::kVisitors)) widen(past);
    }
  });
  ledger.map().ForEach(0, calendar::kLastDay.number(), [&](RunMap::Run run) {
    const Parts parts = Ledger::PartsIn(run.value, Measure::kVisitors);
    // A run from the very first day only says that the start is not known.
    if (parts.empty() || run.first == 0) return;
    Days days = DaysOfRun(run);
    while (days.first <= days.last &&
           ledger.IsKnownAsEmpty(days.first, parts.Holders(), Measure::kVisitors))
      ++days.first;
    widen(days);
  });
  return known;
}

}  // namespace footfall::series
