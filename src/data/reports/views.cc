#include "data/reports/views.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "data/reports/disjoint_cover.h"

namespace footfall::series {
namespace {

// Chooses the counters of one series that hold each of a period's views exactly once.
class CounterChooser {
 public:
  CounterChooser(const Series& series, const Ledger& ledger, const Coverage& coverage)
      : ledger_(ledger),
        coverage_(coverage),
        sketches_(series.Keys(Measure::kVisitors)),
        counters_(series.Keys(Measure::kViews)) {}

  // In the directory's form. Empty if there is no such choice.
  std::optional<RunMap> Choose(Days days) {
    for (Day day = days.first; day <= days.last;) {
      const Stretch stretch = StretchFrom(day, days.last);
      if (!Consider(stretch)) return std::nullopt;
      day = stretch.days.last + 1;
    }
    const std::optional<std::vector<int>> roll_ups = DisjointCover(parts_, excluded_);
    if (!roll_ups) return std::nullopt;
    for (const int number : *roll_ups) chosen_.Set(number, number, counters_.At(number));
    return std::move(chosen_);
  }

 private:
  // Days in a row of which all this is the same, and which share the roll-ups that it names.
  struct Stretch {
    Days days;
    RunMap::Value state;
    RunMap::Value sketch;
    RunMap::Value counter;
    RollUps found;
    Parts visitors;
    Parts views;
  };

  Stretch StretchFrom(Day day, Day last) const {
    int end = last.number();
    const auto value_in = [&](const RunMap& map) {
      const RunMap::Run run = map.RunFrom(day.number());
      end = std::min(end, run.last);
      return run.value;
    };
    const RunMap::Value record = value_in(ledger_.map());
    Stretch stretch{.state = value_in(coverage_.days),
                    .sketch = value_in(sketches_),
                    .counter = value_in(counters_),
                    .found = value_in(coverage_.found),
                    .visitors = Ledger::PartsIn(record, Measure::kVisitors),
                    .views = Ledger::PartsIn(record, Measure::kViews)};
    stretch.days = {day, Day::FromNumber(end)};
    for (const RollUps bit : kEachRollUp) {
      if (((stretch.found | stretch.views.Holders()) & bit) != 0)
        stretch.days.last = std::min(stretch.days.last, RollUpOf(day, bit).days().last);
    }
    return stretch;
  }

  // False if those days have visitors whose views cannot be known.
  bool Consider(const Stretch& stretch) {
    const Day day = stretch.days.first;
    const bool is_stale = stretch.state == 0 && stretch.views.Has(kNoRollUp);
    const bool needs_views =
        stretch.state == kHeld || (is_stale && stretch.views.Holders() != kNoRollUp);
    if (!is_stale) chosen_.Set(day.number(), stretch.days.last.number(), stretch.counter);

    // An application's own counter may or may not include a day that is also somewhere else.
    const bool is_elsewhere = stretch.sketch != 0 || stretch.counter != 0;
    const RollUps in_doubt =
        stretch.found & (is_elsewhere ? stretch.found : stretch.visitors.Holders());
    for (const int number : CountersOf(day, in_doubt, /*tracked=*/false))
      excluded_.push_back(number);
    const Counters found = CountersOf(day, stretch.found & ~in_doubt, /*tracked=*/false);

    // A day with no views on record has one part, which only a found counter can hold.
    const Parts parts =
        stretch.views.empty() && stretch.counter == 0 ? Parts().With(kNoRollUp) : stretch.views;
    bool is_whole = true;
    parts.ForEach([&](RollUps holders) {
      Holders part{CountersOf(day, holders, /*tracked=*/true),
                   ledger_.IsKnownAsEmpty(day, holders, Measure::kViews)};
      part.counters.insert(part.counters.end(), found.begin(), found.end());
      if (part.counters.empty()) {
        is_whole &= part.may_be_left_out;
      } else if (parts_.empty() || parts_.back() != part) {
        parts_.push_back(std::move(part));
      }
    });
    return is_whole || !needs_views;
  }

  using Counters = decltype(Holders::counters);

  // Those of the day's roll-ups that have a counter of that kind inside the period.
  Counters CountersOf(Day day, RollUps roll_ups, bool tracked) const {
    Counters numbers;
    for (const RollUps bit : kEachRollUp) {
      if ((roll_ups & bit) == 0) continue;
      const Span roll_up = RollUpOf(day, bit);
      if (coverage_.enclosed.Contains(roll_up) && counters_.At(roll_up.number()) != 0 &&
          ledger_.IsTracked(roll_up, Measure::kViews) == tracked) {
        numbers.push_back(roll_up.number());
      }
    }
    return numbers;
  }

  const Ledger& ledger_;
  const Coverage& coverage_;
  const RunMap& sketches_;
  const RunMap& counters_;
  RunMap chosen_;
  std::vector<Holders> parts_;
  std::vector<int> excluded_;
};

}  // namespace

void Views::Add(const Series& series, const Ledger& ledger, const Coverage& coverage, Days days,
                const MayUse& may_read) {
  const std::optional<RunMap> counters =
      is_known_ ? CounterChooser(series, ledger, coverage).Choose(days) : std::nullopt;
  // Two series that have come to share their counters have no views of their own.
  is_known_ = counters && (counters->empty() || !series.FindSharerOfViews());
  if (!is_known_) return;
  series.ForEachKey(Measure::kViews, *counters, [&](keyspace::KeyHandle& key, Span) {
    key.RecordAccess();
    has_counter_ = true;
    const std::optional<std::int64_t> views = key.value().ToInteger();
    is_known_ &= (!may_read || may_read(key.name())) && views &&
                 !__builtin_add_overflow(total_, *views, &total_);
  });
}

}  // namespace footfall::series
