#include "data/series/cover.h"

namespace footfall::series {
namespace {

struct DayInCover {
  absl::InlinedVector<Unit, 2> starts;  // Of the roll-ups that begin on it.
  bool may_have_passed = false;

  // The best way from this day to the period's end: its first step, and the doubtful days that it
  // leaves out. There is no way without a step.
  std::optional<Unit> step;
  int doubts = 0;
};

}  // namespace

std::optional<std::vector<Span>> DisjointCover(const Query& query, const Series& series,
                                               std::span<const Span> with_key,
                                               std::span<const Span> without_key,
                                               const std::vector<bool>& has_key) {
  std::vector<DayInCover> days(query.days.size() + 1);
  const auto at = [&](Day day) -> DayInCover& { return days[day - query.days.first]; };
  const auto note = [&](Span roll_up, bool exists) {
    const Unit unit = roll_up.unit.value_or(Unit::kDay);
    if (exists) at(roll_up.day).starts.push_back(unit);
    const Day end = StartAfter(roll_up.day, unit, 1);
    for (Day day = roll_up.day; day < end; ++day) at(day).may_have_passed = exists;
  };
  for (const Span roll_up : with_key) note(roll_up, true);
  for (const Span roll_up : without_key) note(roll_up, false);

  days.back().step = Unit::kDay;
  for (Day day = query.days.last; day >= query.days.first; --day) {
    DayInCover& here = at(day);
    const auto consider = [&](Unit unit, int doubts) {
      const DayInCover& next = at(StartAfter(day, unit, 1));
      if (!next.step || (here.step && here.doubts <= next.doubts + doubts)) return;
      here.step = unit;
      here.doubts = next.doubts + doubts;
    };
    for (const Unit unit : here.starts) consider(unit, 0);
    if (!here.may_have_passed) {
      consider(Unit::kDay, 0);
    } else if (series.policy().Keeps(day, Unit::kDay, query.today)) {
      consider(Unit::kDay, has_key[day - query.days.first] || day > query.today ? 0 : 1);
    }
  }

  std::vector<Span> chosen;
  for (Day day = query.days.first; day <= query.days.last;) {
    const std::optional<Unit> step = at(day).step;
    if (!step) return std::nullopt;
    if (*step != Unit::kDay) chosen.push_back({step, day});
    day = StartAfter(day, *step, 1);
  }
  return chosen;
}

}  // namespace footfall::series
