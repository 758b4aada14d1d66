#include "data/series/lifecycle.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/check.h"
#include "data/series/stored_fine.h"
#include "data/series/stored_intervals.h"
#include "data/series/stored_rows.h"
#include "data/series/writer.h"

namespace footfall::series {
namespace {

using keyspace::Context;
using keyspace::Database;
using keyspace::Entry;

Measure MeasureOf(const Entry& entry) {
  return Holds(entry.value(), Measure::kVisitors) ? Measure::kVisitors : Measure::kViews;
}

// For the name of an entry that is dated.
calendar::SplitName SplitDated(std::string_view name) {
  const std::optional<calendar::SplitName> split = calendar::SplitKeyName(name);
  FOOTFALL_CHECK(split.has_value());
  return *split;
}

// The series whose views are under that prefix: one that has a sketch, or else one that has a
// ledger or counts views. An application's other counters have none, and so cost no ledger.
std::optional<std::string> OwnerOfViews(const Database& database, std::string_view prefix,
                                        const PolicyList& policies) {
  std::optional<std::string> owner;
  for (const std::string& name : SeriesWithViewsAt(prefix)) {
    const Series series(database, name, policies.For(name));
    if (series.HasSketch()) return name;
    if (!owner &&
        (series.policy().count_views || FindLedger(series.database(), name, series.shard())))
      owner = name;
  }
  return owner;
}

// The series that a dated key with that prefix belongs to, if any.
std::optional<std::string> OwnerOf(const Database& database, std::string_view prefix,
                                   Measure measure, const PolicyList& policies) {
  if (measure == Measure::kVisitors) return std::string{prefix};
  return OwnerOfViews(database, prefix, policies);
}

// The loss table speaks only for series without a sketch, so one that comes back takes its loss
// along.
void UnfoldLoss(const Database& stored, std::string_view series, int shard) {
  const std::optional<Day> lost = FindFoldedLoss(stored, series, shard);
  if (!lost || FindLedger(stored, series, shard)) return;
  int sketches = 0;
  for (const RunMap::Run& run : stored.partition(shard).directory().Find(series)->keys().runs()) {
    sketches +=
        (run.last - run.first + 1) * std::popcount<unsigned>(run.value & keyspace::kSketchBits);
  }
  if (sketches == 1) StoreLedger(stored, series, shard, Ledger::LostUpTo(*lost));
}

// A roll-up that an application makes after a day has left its key cannot be taken to hold that
// day.
void TrackIfMadeTooLate(const Database& stored, const calendar::SplitName& roll_up, int shard) {
  std::optional<Ledger> ledger = FindLedger(stored, roll_up.prefix, shard);
  if (!ledger || !ledger->LastDay(roll_up.span.days())) return;
  ledger->NoteCreated(roll_up.span, Measure::kVisitors);
  ledger->NoteUndatedVisitors(roll_up.span);
  StoreLedger(stored, roll_up.prefix, shard, *ledger);
}

// For a sketch that a client removes or replaces.
void RemoveDetails(const Database& database, const calendar::SplitName& name) {
  const DetailsOf details{database.AsStored(), name.prefix,
                          keyspace::PlaceOfSeries(name.prefix).shard};
  RemoveFine(details, name.span, name.spelling);
  if (!details.may_exist()) return;
  StoredRows(details, name.span).Remove();
  if (name.span.is_day()) RemoveIntervals(details, name.span.days());
}

void NoteDeletion(const Series& series, Measure measure, Span span) {
  Ledger ledger = FindLedger(series.database(), series.name(), series.shard()).value_or(Ledger());
  const Ledger before = ledger;
  const Day day = span.day;
  if (!span.is_day()) {
    ledger.NoteDeleted(span, measure);
  } else if (ledger.PartsOf(day, Measure::kVisitors).empty()) {
    // Views that outlast their day's visitors must not be added to those of a day that is rebuilt.
    const bool has_views = series.Keys(Measure::kViews).At(day.number()) != 0;
    const bool has_visitors = series.Keys(Measure::kVisitors).At(day.number()) != 0;
    const bool are_rolled_up = ledger.PartsOf(day, Measure::kViews).Holders() != kNoRollUp;
    if (measure == Measure::kVisitors && !has_visitors &&
        (are_rolled_up || (has_views && series.policy().count_views))) {
      ledger.AddPart({day, day}, Measure::kViews, kNoRollUp);
    } else if (!has_views && !are_rolled_up) {
      ledger.ChangeParts({day, day}, Measure::kViews,
                         [](Parts parts) { return parts.Without(kNoRollUp); });
    }
  }
  if (ledger.map() != before.map()) series.WriteLedger(ledger);
  FoldSurplusLedgers(series.database(), series.name(), series.shard());
}

}  // namespace

bool Lifecycle::HasDeadlineOfPolicy(const Entry& entry) const {
  const calendar::SplitName name = SplitDated(entry.name());
  const std::shared_ptr<const PolicyList> policies = policies_.Get();
  const auto gives_it = [&](std::string_view series) {
    return DeadlineOf(policies->For(series), name.span) == entry.deadline_ms();
  };
  return MeasureOf(entry) == Measure::kVisitors
             ? gives_it(name.prefix)
             : std::ranges::any_of(SeriesWithViewsAt(name.prefix), gives_it);
}

Verdict Lifecycle::OnExpiry(const Entry& entry, int database, const Context& context) {
  return Depart(Departure::Cause::kExpiry, entry, {keyspace_, database, context});
}

void Lifecycle::OnEviction(const Entry& entry, int database, const Context& context) {
  Depart(Departure::Cause::kEviction, entry, {keyspace_, database, context});
}

void Lifecycle::BeforeDeletionByPrimary(const Database& database, const keyspace::Key& key) {
  constexpr std::int64_t kClockSkewMs = 5'000;  // By which the primary may be ahead.
  const Entry* entry = database.partition(key.shard()).table().Find(key);
  if (entry == nullptr || !entry->is_dated() ||
      !entry->IsExpired(database.context().now_ms + kClockSkewMs))
    return;
  Depart(Departure::Cause::kPrimary, *entry, database);
}

Verdict Lifecycle::Depart(Departure::Cause cause, const Entry& entry, const Database& database) {
  const calendar::SplitName name = SplitDated(entry.name());
  const std::shared_ptr<const PolicyList> policies = policies_.Get();
  const Measure measure = MeasureOf(entry);
  const std::optional<std::string> owner = OwnerOf(database, name.prefix, measure, *policies);
  if (!owner || !CheckName(*owner).ok()) return Verdict::kRemove;

  const Series series(database, *owner, policies->For(*owner));
  const Departure key{cause, entry.name(), name.span, entry.value(), entry.allocated_bytes()};
  const Verdict verdict = RollUpOrLose(series, measure, key);
  FoldSurplusLedgers(series.database(), series.name(), series.shard());
  return verdict;
}

void Lifecycle::OnCreated(const Entry& entry, int database, const Context& context) {
  if (MeasureOf(entry) != Measure::kVisitors) return;
  const calendar::SplitName name = SplitDated(entry.name());
  const Database stored = Database(keyspace_, database, context).AsStored();
  const int shard = keyspace::PlaceOfSeries(name.prefix).shard;
  UnfoldLoss(stored, name.prefix, shard);
  // Its hours may have outlasted an earlier key.
  if (stored.partition(shard).detail_count() > 0)
    NoteVisitorsWithoutDetails({keyspace_, database, context}, entry.name());
  // A primary logs this for itself.
  if (!name.span.is_day() && context.author == keyspace::Author::kClient)
    TrackIfMadeTooLate(stored, name, shard);
}

void Lifecycle::OnDeleted(const keyspace::Key& key, bool was_sketch, int database,
                          const Context& context) {
  const calendar::SplitName name = SplitDated(key.name);
  const Database keys(keyspace_, database, context);
  if (was_sketch) RemoveDetails(keys, name);
  const std::shared_ptr<const PolicyList> policies = policies_.Get();
  if (policies->all().empty() && !keys.partition(key.shard()).has_reserved()) return;
  const Measure measure = was_sketch ? Measure::kVisitors : Measure::kViews;
  if (const std::optional<std::string> owner = OwnerOf(keys, name.prefix, measure, *policies))
    NoteDeletion(Series(keys, *owner, policies->For(*owner)), measure, name.span);
}

void Lifecycle::OnOverwriting(const Entry& entry, int database, const Context& context) {
  RemoveDetails({keyspace_, database, context}, SplitDated(entry.name()));
  if (const auto dated = DatedKey::Of({keyspace_, database, context}, entry.name()))
    dated->NoteUndatedVisitors();
}

void Lifecycle::ExpireRelated(std::span<const keyspace::Key> keys, int database,
                              const Context& context) {
  const Database live(keyspace_, database, context);
  for (const keyspace::Key& key : keys) {
    const bool may_be_roll_up = calendar::MayNameRollUp(key.name);
    if ((!may_be_roll_up && keys.size() == 1) ||
        !live.partition(key.shard()).MayHaveExpiredKeys(context.expiry_ms))
      continue;
    const auto name = may_be_roll_up ? calendar::SplitKeyName(key.name) : std::nullopt;
    if (!name || name->span.is_day()) {
      if (keys.size() > 1) live.RemoveIfExpired(key);
    } else if (!keyspace_.is_clustered() || !keyspace::HashTagOf(key.name).empty()) {
      ExpireDaysOf(live, *name);
    }
  }
}

void Lifecycle::ExpireDaysOf(const Database& database, const calendar::SplitName& roll_up) {
  const std::shared_ptr<const PolicyList> policies = policies_.Get();
  const std::string name =
      OwnerOfViews(database, roll_up.prefix, *policies).value_or(std::string{roll_up.prefix});
  const Series series(database, name, policies->For(name));
  if (!series.policy().rolls_up()) return;
  // All time may have years of days, of which only those that the policy let go last can be
  // waiting.
  constexpr int kMostDaysWaiting = 31;
  const Day last_gone = series.RetentionDay() - series.policy().keep_days.value_or(0) - 1;
  const Days days =
      roll_up.span.unit ? roll_up.span.days() : Days{last_gone - kMostDaysWaiting, last_gone};
  for (const Measure measure : kMeasures) {
    series.ForEachKey(measure, series.KeysIn(measure, days), [&](keyspace::KeyHandle& day, Span) {
      if (day.deadline_ms() == keyspace::kNoDeadline ||
          day.deadline_ms() >= database.context().expiry_ms)
        return;
      database.RemoveIfExpired(keyspace_.MakeKey(day.name()));
    });
  }
}

}  // namespace footfall::series
