#include "data/series/writer.h"

#include <cstdint>
#include <string>
#include <utility>

#include "data/series/addition.h"

namespace footfall::series {
namespace {

using keyspace::KeyHandle;

// What is written to a key that is past its deadline would go with it.
void RemoveExpiredTargets(const keyspace::Database& database, const Series& series,
                          const Spans& targets) {
  const keyspace::Place place = keyspace::PlaceOfSeries(series.name());
  for (const Span span : targets) {
    for (const Measure measure : kMeasures) {
      if (measure == Measure::kViews && !series.policy().count_views) continue;
      const std::string name = series.KeyName(measure, span);
      database.RemoveIfExpired(database.keyspace().MakeKey(name, place));
    }
  }
}

// A day that is counted again after a DEL starts its views afresh too.
void RemoveStaleViews(const Series& series, Ledger& ledger, Day day) {
  if (ledger.empty() || !HasStaleViews(series, ledger, day)) return;
  series.ForEachKey(Measure::kViews, series.KeysIn(Measure::kViews, {day, day}),
                    [&](KeyHandle& key, Span) {
                      series.database().LogRemoval(key.name());
                      key.Remove();
                    });
  // Those that have gone into roll-ups cannot be taken out, so the views stay unknown.
  if (ledger.PartsOf(day, Measure::kViews).Holders() != kNoRollUp) return;
  ledger.ChangeParts({day, day}, Measure::kViews,
                     [](Parts parts) { return parts.Without(kNoRollUp); });
}

std::optional<Failure> Write(const keyspace::Database& database, const Series& series, Day day,
                             const Spans& targets, std::int64_t views, Addition::Change change) {
  RemoveExpiredTargets(database, series, targets);
  if (auto other = series.HasSketch() ? std::nullopt : series.FindSharerOfViews()) {
    return Failure{Failure::Kind::kSharesViews, *std::move(other)};
  }
  const bool is_late = !targets.front().is_day();
  Ledger ledger = series.ReadLedger();
  Addition addition(series, ledger, day, targets);
  if (auto failure = addition.CheckSketches()) return failure;
  if (views > 0 && !is_late)
    RemoveStaleViews(series, ledger, day);  // Then the next check cannot fail.
  if (auto failure = views > 0 ? addition.CheckViews(views) : std::nullopt) return failure;

  addition.ChangeSketches(change);
  if (views > 0) addition.AddViews();
  if (is_late) NoteIfWithoutViews(series, ledger, day);
  series.WriteLedger(ledger);
  return std::nullopt;
}

}  // namespace

std::optional<Failure> AddVisitors(const keyspace::Database& database, const Series& series,
                                   Day day, const Spans& targets,
                                   std::span<const hll::Register> visitors) {
  const std::int64_t views = series.policy().count_views ? std::ssize(visitors) : 0;
  return Write(database, series, day, targets, views, [&](KeyHandle& key, Span, bool /*is_new*/) {
    absl::InlinedVector<hll::Register, 16> copy(visitors.begin(), visitors.end());
    RaiseSketch(series.database(), key, copy);
  });
}

std::optional<Failure> MergeVisitors(const keyspace::Database& database, const Series& series,
                                     Day day, const Spans& targets, const hll::Sketch& visitors) {
  return Write(database, series, day, targets, /*views=*/0, [&](KeyHandle& key, Span, bool is_new) {
    if (!is_new && hll::Covers({{key.value().sketch()}}, visitors)) return;
    key.Modify([&](keyspace::Value& value) {
      value.sketch()->Merge({{&visitors}}, database.keyspace().sparse_max_bytes());
    });
    std::string scratch;
    if (database.logs()) database.Log({"SET", key.name(), key.value().View(scratch), "KEEPTTL"});
  });
}

}  // namespace footfall::series
