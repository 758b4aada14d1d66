#include "data/series/editing.h"

#include <algorithm>
#include <string>
#include <utility>

#include "data/series/coverage.h"
#include "data/series/stored_fine.h"
#include "data/series/stored_intervals.h"
#include "data/series/stored_rows.h"

namespace footfall::series {
namespace {

using keyspace::KeyHandle;
using Kind = Failure::Kind;

// Counters that another series shares are left to that one.
absl::InlinedVector<Measure, 2> OwnMeasures(const Series& series) {
  if (series.FindSharerOfViews()) return {Measure::kVisitors};
  return {Measure::kVisitors, Measure::kViews};
}

// Whether the key of that roll-up may hold anything of those of its days. What an application has
// put in its own is not known.
bool MayHold(const Series& series, const Ledger& ledger, Span roll_up, Measure measure, Days days) {
  if (series.Keys(measure).At(roll_up.number()) == 0) return false;
  if (ledger.LastDayIn(BitOf(roll_up), days, measure)) return true;
  if (ledger.IsTracked(roll_up, measure) || days.first > series.Today()) return false;
  return !series.KeysIn(measure, days).empty() ||
         (measure == Measure::kVisitors && series.HoldsMoreThanItsDays(roll_up));
}

// Visitors cannot be taken out of a sketch. Only all time, and the weeks and months at a period's
// two ends, can reach outside it.
std::optional<Failure> FindRollUpInTheWay(const Series& series, const Ledger& ledger, Days days,
                                          const Enclosed& enclosed) {
  for (const RollUps bit : kEachRollUp) {
    for (const Day end : {days.first, days.last}) {
      const Span roll_up = RollUpOf(end, bit);
      const Days shared{std::max(days.first, roll_up.days().first),
                        std::min(days.last, roll_up.days().last)};
      for (const Measure measure : kMeasures) {
        if (!enclosed.Contains(roll_up) && MayHold(series, ledger, roll_up, measure, shared)) {
          return Failure{Kind::kRolledUp, series.KeyName(measure, roll_up)};
        }
      }
    }
  }
  return std::nullopt;
}

RunMap KeysOfPeriod(const Series& series, Measure measure, Days days, const Enclosed& enclosed) {
  RunMap keys = series.KeysIn(measure, days);
  for (const auto [first, last] : enclosed.ranges()) {
    series.Keys(measure).ForEach(
        first, last, [&](RunMap::Run run) { keys.Set(run.first, run.last, run.value); });
  }
  return keys;
}

std::int64_t CountDaysWithData(const Series& series, const Ledger& ledger, const Period& period,
                               Day today) {
  const RunMap& keys = series.Keys(Measure::kVisitors);
  const std::optional<Days> known = KnownDays(keys, ledger, today);
  if (!known && period.is_from_start) return 0;
  const Days days = period.is_from_start ? *known : period.days;
  std::int64_t count = 0;
  Coverage(keys, ledger, period, today)
      .days.ForEach(days.first.number(), days.last.number(),
                    [&](RunMap::Run run) { count += run.last - run.first + 1; });
  return count;
}

// A key of another kind is an application's own, or another series'.
std::optional<Failure> CheckKey(const KeyHandle& key, Measure measure, const MayUse& may_change) {
  if (may_change && !may_change(key.name()))
    return Failure{Kind::kForbidden, std::string{key.name()}};
  if (Holds(key.value(), measure)) return std::nullopt;
  return Failure{measure == Measure::kVisitors ? Kind::kNotASketch : Kind::kNotACounter,
                 std::string{key.name()}};
}

bool HasData(const Series& series) {
  const std::optional<Ledger> ledger = FindLedger(series.database(), series.name(), series.shard());
  return !series.Keys(Measure::kVisitors).empty() || (ledger && ledger->LastDay());
}

}  // namespace

std::optional<Failure> DeletePeriod(const Series& series, const Period& period,
                                    const MayUse& may_write, std::int64_t& day_count) {
  const Day today = series.Today();
  Ledger ledger = series.ReadLedger();
  const Enclosed enclosed(period, ledger, today);
  std::optional<Failure> failure = FindRollUpInTheWay(series, ledger, period.days, enclosed);
  const auto measures = OwnMeasures(series);
  for (const Measure measure : measures) {
    series.ForEachKey(measure, KeysOfPeriod(series, measure, period.days, enclosed),
                      [&](KeyHandle& key, Span) {
                        if (!failure) failure = CheckKey(key, measure, may_write);
                      });
  }
  if (failure) return failure;

  day_count = CountDaysWithData(series, ledger, period, today);
  const RunMap sketches = KeysOfPeriod(series, Measure::kVisitors, period.days, enclosed);
  ForEachStoredRows(series.details(), sketches, [](StoredRows& rows, Span) { rows.Remove(); });
  ForEachFine(series.details(), sketches,
              [&](ReservedKey& fine, Span, Spelling) { fine.Remove(series.database()); });
  RemoveIntervals(series.details(), period.days);
  for (const Measure measure : measures) {
    series.ForEachKey(measure, KeysOfPeriod(series, measure, period.days, enclosed),
                      [&](KeyHandle& key, Span) {
                        series.database().LogRemoval(key.name());
                        key.Remove();
                      });
  }
  ledger.Forget(period.days.first.number(), period.days.last.number());
  for (const auto [first, last] : enclosed.ranges()) ledger.Forget(first, last);
  series.WriteLedger(ledger);
  FoldSurplusLedgers(series.database(), series.name(), series.shard());
  return std::nullopt;
}

std::optional<Failure> Rename(const Series& from, const Series& to, const MayUse& may_take,
                              const MayUse& may_write) {
  if (!HasData(from)) return Failure{Kind::kHasNoData, std::string{from.name()}};
  // `shop` may become `shop:uv`, and its counters then stay where they are.
  const bool keeps_counters =
      PrefixOf(from.name(), Measure::kViews) == PrefixOf(to.name(), Measure::kViews);
  if (HasData(to) || (!keeps_counters && !to.Keys(Measure::kViews).empty()))
    return Failure{Kind::kHasData, std::string{to.name()}};
  if (auto other = to.FindSharerOfViews(); other && *other != from.name())
    return Failure{Kind::kSharesViews, *std::move(other)};

  auto measures = OwnMeasures(from);
  if (keeps_counters) measures = {Measure::kVisitors};
  const auto for_each_move =
      [&](absl::FunctionRef<void(KeyHandle&, Measure, const std::string& new_name)> visit) {
        for (const Measure measure : measures) {
          const std::size_t prefix_bytes = PrefixOf(from.name(), measure).size();
          from.ForEachKey(measure, from.AllKeys(measure), [&](KeyHandle& key, Span) {
            visit(key, measure,
                  PrefixOf(to.name(), measure).append(key.name().substr(prefix_bytes)));
          });
        }
      };
  std::optional<Failure> failure;
  for_each_move([&](KeyHandle& key, Measure measure, const std::string& new_name) {
    if (!failure) failure = CheckKey(key, measure, may_take);
    if (!failure && may_write && !may_write(new_name))
      failure = Failure{Kind::kForbidden, new_name};
  });
  if (failure) return failure;

  // The ledger goes first, or a replica would give the new series what the loss table says.
  to.WriteLedger(from.ReadLedger());
  ForEachStoredRows(from.details(), from.Keys(Measure::kVisitors),
                    [&](StoredRows& rows, Span span) {
                      StoredRows target(to.details(), span);
                      rows.MoveTo(target);
                    });
  ForEachFine(from.details(), from.Keys(Measure::kVisitors),
              [&](ReservedKey& fine, Span span, Spelling spelling) {
                ReservedKey target = OpenFine(to.details(), span, spelling);
                fine.MoveTo(from.database(), target);
              });
  MoveIntervals(from.details(), to.details());
  for_each_move([&](KeyHandle& key, Measure, const std::string& new_name) {
    const std::int64_t deadline_ms = key.deadline_ms();
    from.database().Log({"RENAME", key.name(), new_name});
    to.Open(new_name).SetCarryingDeadline(key.Remove(), deadline_ms);
  });
  from.WriteLedger({});
  FoldSurplusLedgers(from.database(), from.name(), from.shard());
  return std::nullopt;
}

}  // namespace footfall::series
