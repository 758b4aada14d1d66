#include "data/series/writer.h"

#include <bit>
#include <cstdint>
#include <string>
#include <utility>

#include "data/series/addition.h"
#include "data/series/stored_intervals.h"
#include "data/series/stored_rows.h"

namespace footfall::series {
namespace {

using keyspace::KeyHandle;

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

// What one command brings.
struct Arrival {
  std::span<const hll::Register> visitors;  // Each is one view. Empty for a merge.
  const rows::Visit* visit = nullptr;
  const Batch* batch = nullptr;  // It has its own count of views.
  FineVisitors fine;
};

bool HasRoomForDimensions(const Series& series, Span span, const rows::Visit& visit) {
  const StoredRows rows(series.details(), span);
  return rows.table() == nullptr || rows.table()->HasRoomForDimensions(visit);
}

void AddToRows(const Series& series, Span span, const Arrival& arrival, bool is_new_key) {
  if (arrival.visit == nullptr && arrival.batch == nullptr) {
    if (series.details().may_exist()) StoredRows(series.details(), span).NoteVisitorsInNoRow();
    return;
  }
  // A day may also have a key in its other spelling.
  const bool is_first =
      is_new_key && std::popcount<unsigned>(series.Keys(Measure::kVisitors).At(span.number()) &
                                            keyspace::kSketchBits) == 1;
  StoredRows stored(series.details(), span);
  if (arrival.batch != nullptr)
    return stored.Merge(arrival.batch->rows, RowLimitsOf(series.policy()), is_first);
  rows::Visit visit = *arrival.visit;
  stored.Add(visit, RowLimitsOf(series.policy()), is_first);
}

std::optional<Failure> Write(const keyspace::Database& database, const Series& series,
                             const Event& event, const Arrival& arrival, Addition::Change change) {
  const Day day = event.day;
  RemoveExpiredTargets(database, series, event.targets);
  if (auto other = series.HasSketch() ? std::nullopt : series.FindSharerOfViews()) {
    return Failure{Failure::Kind::kSharesViews, *std::move(other)};
  }
  for (const Span span : event.targets) {
    if (arrival.visit != nullptr && !HasRoomForDimensions(series, span, *arrival.visit))
      return Failure{Failure::Kind::kTooManyDimensions, series.KeyName(Measure::kVisitors, span)};
  }
  const bool is_late = !event.targets.front().is_day();
  const std::int64_t brought =
      arrival.batch != nullptr ? arrival.batch->views : std::ssize(arrival.visitors);
  const std::int64_t views = series.policy().count_views ? brought : 0;
  Ledger ledger = series.ReadLedger();
  const bool had_visitors =
      series.policy().keeps_intervals() && HasHadVisitors(series, ledger, day);
  Addition addition(series, ledger, day, event.targets);
  if (auto failure = addition.CheckSketches()) return failure;
  if (views > 0 && !is_late)
    RemoveStaleViews(series, ledger, day);  // Then the next check cannot fail.
  if (auto failure = views > 0 ? addition.CheckViews(views) : std::nullopt) return failure;

  addition.ChangeSketches([&](KeyHandle& key, Span span, bool is_new) {
    RaiseWithFine(series.details(), key, span,
                  series.policy().has_high_precision ? arrival.fine : FineVisitors(),
                  [&] { change(key, span, is_new); });
    AddToRows(series, span, arrival, is_new);
  });
  if (views > 0) addition.AddViews();
  if (is_late) NoteIfWithoutViews(series, ledger, day);
  series.WriteLedger(ledger);
  if (arrival.batch != nullptr && arrival.batch->intervals) {
    AddToIntervals(series, day, *arrival.batch->intervals, arrival.visitors, had_visitors);
  } else {
    AddToIntervals(series, day, arrival.visitors.empty() ? std::nullopt : event.time_ms,
                   arrival.visitors, had_visitors);
  }
  return std::nullopt;
}

std::optional<Failure> Add(const keyspace::Database& database, const Series& series,
                           const Event& event, const Arrival& arrival) {
  return Write(database, series, event, arrival, [&](KeyHandle& key, Span, bool /*is_new*/) {
    absl::InlinedVector<hll::Register, 16> copy(arrival.visitors.begin(), arrival.visitors.end());
    RaiseSketch(series.database(), key, copy);
  });
}

// Two sketches that visitors could have made may have a union that they could not.
bool WouldStayGenuine(const Series& series, Span span, const hll::Sketch& visitors) {
  const std::string name = series.KeyName(Measure::kVisitors, span);
  const KeyHandle key = series.Open(name);
  keyspace::SketchList own;
  if (!key.exists() || !own.AddGenuine(key.value()).ok()) return true;
  hll::Union both(visitors.registers());
  both.Add(own.sketches().front()->registers());
  return hll::Registers(both.ranks()).AreGenuine();
}

}  // namespace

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

std::optional<Failure> AddVisitors(const keyspace::Database& database, const Series& series,
                                   const Event& event, std::span<const hll::Register> visitors,
                                   std::span<const fine::Token> tokens) {
  return Add(database, series, event, {.visitors = visitors, .fine = {tokens}});
}

std::optional<Failure> AddVisit(const keyspace::Database& database, const Series& series,
                                const Event& event, const rows::Visit& visit) {
  return Add(database, series, event,
             {.visitors = {&visit.visitor, 1},
              .visit = &visit,
              .fine = {{&visit.token, visit.is_fine() ? 1U : 0U}}});
}

std::optional<Failure> AddBatch(const keyspace::Database& database, const Series& series,
                                const Event& event, const Batch& batch) {
  return Add(database, series, {event.day, std::nullopt, event.targets},
             {.visitors = batch.visitors,
              .batch = &batch,
              .fine = {.sketch = batch.fine ? &*batch.fine : nullptr}});
}

std::optional<Failure> MergeVisitors(const keyspace::Database& database, const Series& series,
                                     const Event& event, const hll::Sketch& visitors,
                                     const fine::Sketch* fine) {
  for (const Span span : event.targets) {
    if (!WouldStayGenuine(series, span, visitors))
      return Failure{Failure::Kind::kImpossibleUnion, series.KeyName(Measure::kVisitors, span)};
  }
  return Write(database, series, event, {.fine = {.sketch = fine}},
               [&](KeyHandle& key, Span, bool is_new) {
                 if (!is_new && hll::Covers({{key.value().sketch()}}, visitors)) return;
                 key.Modify([&](keyspace::Value& value) {
                   value.sketch()->Merge({{&visitors}}, database.keyspace().sparse_max_bytes());
                 });
                 std::string scratch;
                 if (database.logs())
                   database.Log({"SET", key.name(), key.value().View(scratch), "KEEPTTL"});
               });
}

std::optional<DatedKey> DatedKey::Of(const keyspace::Database& database, std::string_view key) {
  const std::optional<calendar::SplitName> name = calendar::SplitKeyName(key);
  if (!name || database.context().author != keyspace::Author::kClient) return std::nullopt;
  const int shard = keyspace::PlaceOfSeries(name->prefix).shard;
  // In a cluster, a key without a hash tag is of no series.
  if (database.keyspace().is_clustered() && keyspace::HashTagOf(key).empty()) return std::nullopt;
  if (shard != database.keyspace().MakeKey(key).shard()) return std::nullopt;
  return DatedKey{{database.AsStored(), name->prefix, shard}, name->span, name->spelling};
}

void DatedKey::NoteUndatedVisitors() const {
  if (span.is_day()) return;
  std::optional<Ledger> ledger = FindLedger(details.database, details.series, details.shard);
  if (!ledger || !ledger->IsTracked(span, Measure::kVisitors) || ledger->HasUndatedVisitors(span))
    return;
  ledger->NoteUndatedVisitors(span);
  StoreLedger(details.database, details.series, details.shard, *ledger);
}

[[gnu::noinline]] void NoteVisitorsWithoutDetails(const keyspace::Database& database,
                                                  std::string_view key) {
  const std::optional<DatedKey> dated = DatedKey::Of(database, key);
  if (!dated) return;
  StoredRows(dated->details, dated->span).NoteVisitorsInNoRow();
  if (dated->span.is_day()) NoteVisitorsInNoInterval(dated->details, dated->span.day);
}

}  // namespace footfall::series
