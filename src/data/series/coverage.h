// The rule that keeps a count from being silently low. It looks only at the directory and the
// ledger, that is, at what happened to the data, and never at the policy. Its work grows with their
// runs and with the roll-ups, not with the days.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "base/run_map.h"
#include "data/series/ledger.h"
#include "data/series/query.h"

namespace footfall::series {

// What became of a day's visitors. A day may be both, and one that is neither is missing.
inline constexpr RunMap::Value kHeld = 1;     // Some are in the keys that are read.
inline constexpr RunMap::Value kLacking = 2;  // Some are not.

// The Span::numbers of the roll-ups that lie wholly inside a period.
class Enclosed {
 public:
  struct Range {
    int first;
    int last;
  };

  Enclosed(const Period& period, const Ledger& ledger, Day today);

  // The weeks, the months and all time.
  const std::array<Range, 3>& ranges() const { return ranges_; }
  bool Contains(Span roll_up) const;

 private:
  std::array<Range, 3> ranges_;
};

// Which of a series' keys answer a period, and what they leave out.
struct Coverage {
  // `all_keys` are the directory's, of the visitors.
  Coverage(const RunMap& all_keys, const Ledger& ledger, const Period& period, Day today);

  Enclosed enclosed;
  RunMap keys;   // To be read, in the directory's form.
  RunMap days;   // kHeld and kLacking.
  RunMap found;  // For each past day, the RollUps among `keys` that were found rather than made.
};

// A found roll-up that reaches outside a period, and so cannot be read. It may hold visitors of
// those of the period's days, of which nothing else is known.
struct CutRollUp {
  Span roll_up;
  Days days;
};
std::vector<CutRollUp> FindCutRollUps(const RunMap& all_keys, const Ledger& ledger, Days days,
                                      const Enclosed& enclosed, Day today);

// From the first day of either to the last.
inline std::optional<Days> Widen(std::optional<Days> some, std::optional<Days> more) {
  if (!some || !more) return some ? some : more;
  return Days{std::min(some->first, more->first), std::max(some->last, more->last)};
}

// From the first day that the series is known to have had visitors to the last. A roll-up that was
// found counts with all its past days. Empty if no day is known.
std::optional<Days> KnownDays(const RunMap& all_keys, const Ledger& ledger, Day today);

}  // namespace footfall::series
