#include "data/transfer/restoring.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "data/keyspace/sketch_list.h"
#include "data/series/coverage.h"
#include "data/series/stored_fine.h"
#include "data/series/stored_rows.h"
#include "data/transfer/dumping.h"
#include "data/transfer/sent_sketch.h"

namespace footfall::series {
namespace {

// What those parts come to if only those roll-ups are there.
Parts HeldOnlyBy(Parts parts, RollUps roll_ups) {
  Parts narrowed;
  parts.ForEach([&](RollUps holders) { narrowed = narrowed.With(holders & roll_ups); });
  return narrowed;
}

bool HaveSameContent(const keyspace::Value& a, const keyspace::Value& b, Measure measure) {
  if (measure == Measure::kViews) return a.ToInteger() == b.ToInteger();
  keyspace::SketchList both;
  return both.Add(a).ok() && both.Add(b).ok() &&
         both.sketches().front()->registers().IsSameAs(both.sketches().back()->registers());
}

// Works out the new ledger and the keys to make, and only then changes anything.
class Restoration {
 public:
  Restoration(const Series& series, const Dump& dump, const MayUse& may_write)
      : series_(series), dump_(dump), may_write_(may_write), ledger_(series.ReadLedger()) {}

  absl::StatusOr<bool> Run() {
    const RunMap before = ledger_.map();
    FOOTFALL_RETURN_IF_ERROR(dump_.span ? PlanSpan(*dump_.span) : PlanLosses());
    if (new_keys_.empty() && new_interval_keys_.empty() && ledger_.map() == before) return false;
    if (const std::optional<std::string> other = series_.FindSharerOfViews()) {
      return Error("that series would count its views in the same keys as {}; give it another name",
                   Quoted(*other));
    }
    // The ledger goes first, or a replica would give the series what the loss table says.
    series_.WriteLedger(ledger_);
    if (dump_.span) MakeKeys(*dump_.span);
    FoldSurplusLedgers(series_.database(), series_.name(), series_.shard());
    return true;
  }

 private:
  // Days in a row of which the dump has a record, and of which all this is the same.
  struct Stretch {
    Parts dumped(Measure measure) const { return Ledger::PartsIn(dumped_record, measure); }
    Parts own(Measure measure) const { return Ledger::PartsIn(own_record, measure); }
    bool has_key(Measure measure) const {
      return measure == Measure::kVisitors ? has_sketch : has_counter;
    }

    Days days;
    RunMap::Value dumped_record;
    RunMap::Value own_record;
    bool has_sketch;
    bool has_counter;
  };

  std::vector<Stretch> StretchesIn(Days days) const {
    std::vector<Stretch> stretches;
    const int last = std::min(days.last, calendar::kLastDay).number();
    dump_.ledger.map().ForEach(days.first.number(), last, [&](RunMap::Run dumped) {
      for (int day = dumped.first; day <= dumped.last;) {
        const RunMap::Run own = ledger_.map().RunFrom(day);
        const RunMap::Run sketches = series_.Keys(Measure::kVisitors).RunFrom(day);
        const RunMap::Run counters = series_.Keys(Measure::kViews).RunFrom(day);
        const int end = std::min({dumped.last, own.last, sketches.last, counters.last});
        stretches.push_back({{Day::FromNumber(day), Day::FromNumber(end)},
                             dumped.value,
                             own.value,
                             sketches.value != 0,
                             counters.value != 0});
        day = end + 1;
      }
    });
    return stretches;
  }

  void SetParts(Days days, Measure measure, Parts parts) {
    ledger_.ChangeParts(days, measure, [parts](Parts) { return parts; });
  }

  absl::Status CheckAccess(const std::string& key) const {
    return !may_write_ || may_write_(key) ? absl::OkStatus() : absl::PermissionDeniedError(key);
  }

  static absl::Status OtherDataIn(Span span) {
    return absl::AlreadyExistsError("The series has other data for " + LabelOfSpan(span));
  }

  // Notes as lost the days that no dump has brought back, unless the series knows better.
  absl::Status PlanLosses() {
    for (const Stretch& stretch : StretchesIn(calendar::kAllTime.days())) {
      if (stretch.own_record != 0 || stretch.has_sketch) continue;
      for (const Day end : {stretch.days.first, stretch.days.last}) {
        FOOTFALL_RETURN_IF_ERROR(
            CheckAccess(series_.KeyName(Measure::kVisitors, {Unit::kDay, end})));
      }
      for (const Measure measure : kMeasures)
        SetParts(stretch.days, measure, HeldOnlyBy(stretch.dumped(measure), kNoRollUp));
    }
    // A roll-up that has gone stays tracked.
    const Enclosed all({calendar::kAllTime.days(), true}, Ledger(), series_.Today());
    for (const auto [first, last] : all.ranges()) {
      dump_.ledger.map().ForEach(first, last, [&](RunMap::Run run) {
        for (int number = run.first; number <= run.last; ++number) {
          const Span roll_up = Span::FromNumber(number);
          if (dump_.ledger.IsTracked(roll_up, Measure::kVisitors) &&
              ledger_.map().At(number) == 0 && series_.Keys(Measure::kVisitors).At(number) == 0)
            ledger_.Track(roll_up, Measure::kVisitors);
        }
      });
    }
    return absl::OkStatus();
  }

  absl::Status PlanSpan(Span span) {
    FOOTFALL_RETURN_IF_ERROR(CheckAccess(series_.KeyName(Measure::kVisitors, span)));
    for (const Dump::Key& key : dump_.keys)
      FOOTFALL_RETURN_IF_ERROR(CheckAccess(NameOf(key, span)));
    for (const Measure measure : kMeasures) {
      if (Exists(span, measure) && !HasTheSame(span, measure)) return OtherDataIn(span);
    }
    for (const Dump::Key& key : dump_.keys) {
      if (!Exists(span, key.measure)) new_keys_.push_back(&key);
    }
    return span.is_day() ? PlanDay(span) : PlanRollUp(span);
  }

  std::string NameOf(const Dump::Key& key, Span span) const {
    return KeyName(series_.name(), key.measure, span, key.spelling);
  }
  bool Exists(Span span, Measure measure) const {
    return series_.Keys(measure).At(span.number()) != 0;
  }

  bool HasTheSame(Span span, Measure measure) const {
    for (const Spelling spelling : kSpellings) {
      const Dump::Key* dumped = dump_.FindKey(measure, spelling);
      const bool exists =
          (series_.Keys(measure).At(span.number()) & keyspace::KeyBit(spelling)) != 0;
      if (exists != (dumped != nullptr)) return false;
      if (dumped == nullptr) continue;
      const std::string name = NameOf(*dumped, span);
      if (!HaveSameContent(series_.Open(name).value(), dumped->value, measure)) return false;
    }
    if (measure == Measure::kViews) return true;
    // The bytes of rows change as they are packed, but each visit adds to their views.
    const StoredRows own(series_.details(), span);
    return (own.table() != nullptr ? own.table()->views() : 0) ==
           (dump_.rows ? dump_.rows->rows()->views() : 0);
  }

  absl::Status PlanDay(Span span) {
    const Day day = span.day;
    const bool has_sketch = Exists(span, Measure::kVisitors);
    for (const Dump::IntervalKey& key : dump_.interval_keys) {
      if (key.deadline_ms > series_.RetentionTime()) new_interval_keys_.push_back(&key);
    }
    if (has_sketch || HasReceipt(series_, day)) new_interval_keys_.clear();
    if (new_keys_.empty()) return absl::OkStatus();

    for (const Measure measure : kMeasures) {
      const Parts own = ledger_.PartsOf(day, measure);
      const Parts dumped = HeldOnlyBy(dump_.ledger.PartsOf(day, measure), kNoRollUp);
      const bool returns = dump_.HasKey(measure) && !Exists(span, measure);
      if (returns && own.Holders() != kNoRollUp) {
        return absl::AlreadyExistsError(
            fmt::format("Day {} has gone into the series' roll-ups", Label(day)));
      }
      if (returns && !own.empty() && dumped.empty() && !dump_.has_ended) {
        return absl::AlreadyExistsError(fmt::format(
            "Day {} has expired, and was dumped before it had ended; UV.DEL forgets the loss",
            Label(day)));
      }
      // A day that never had views is noted as having lost them when it expires.
      const bool never_had =
          !dump_.HasKey(measure) && own.Holders() == kNoRollUp && measure == Measure::kViews;
      if (returns || never_had || own.empty()) SetParts({day, day}, measure, dumped);
    }
    return absl::OkStatus();
  }

  absl::Status PlanRollUp(Span roll_up) {
    const RunMap::Value flags = dump_.ledger.map().At(roll_up.number());
    for (const Measure measure : kMeasures) {
      const bool is_empty = Ledger::IsEmpty(flags, measure) && !dump_.HasKey(measure);
      if (Exists(roll_up, measure) || (!dump_.HasKey(measure) && !is_empty)) continue;
      // These two take the roll-up out of every part, and clear its flags.
      ledger_.NoteLost(roll_up, measure);
      ledger_.NoteDeleted(roll_up, measure);
      if (is_empty) {
        ledger_.NoteEmpty(roll_up, measure);
      } else if (dump_.ledger.IsTracked(roll_up, measure)) {
        ledger_.Track(roll_up, measure);
        if (measure == Measure::kVisitors && dump_.ledger.HasUndatedVisitors(roll_up))
          ledger_.NoteUndatedVisitors(roll_up);
      } else {
        FOOTFALL_RETURN_IF_ERROR(CheckFoundHidesNoLoss(roll_up));
      }
      FOOTFALL_RETURN_IF_ERROR(NameAsHolder(roll_up, measure));
    }
    return absl::OkStatus();
  }

  // A found roll-up is taken to hold each day that has no key, and so must know of them all.
  absl::Status CheckFoundHidesNoLoss(Span roll_up) const {
    bool knows_all = true;
    ledger_.map().ForEach(
        roll_up.days().first.number(), roll_up.days().last.number(),
        [&](RunMap::Run run) { knows_all &= dump_.ledger.map().Covers(run.first, run.last); });
    return knows_all ? absl::OkStatus() : OtherDataIn(roll_up);
  }

  absl::Status NameAsHolder(Span roll_up, Measure measure) {
    for (const Stretch& stretch : StretchesIn(roll_up.days())) {
      const Parts dumped = stretch.dumped(measure);
      if ((dumped.Holders() & BitOf(roll_up)) == 0) continue;
      const Parts own = stretch.own(measure);
      const RollUps others = own.Holders();
      const bool is_whole_in_key = own.empty() && stretch.has_key(measure);
      if (is_whole_in_key ||
          (others != kNoRollUp && own.bits() != HeldOnlyBy(dumped, others).bits()))
        return OtherDataIn({Unit::kDay, stretch.days.first});
      SetParts(stretch.days, measure, HeldOnlyBy(dumped, others | BitOf(roll_up)));
      // The day's other measure may be in no roll-up that is yet to come.
      const Measure other = measure == Measure::kVisitors ? Measure::kViews : Measure::kVisitors;
      if (stretch.own(other).empty() && !stretch.has_key(other))
        SetParts(stretch.days, other, HeldOnlyBy(stretch.dumped(other), kNoRollUp));
    }
    return absl::OkStatus();
  }

  void MakeKeys(Span span) const {
    // Like a backfill, a span that is older than the policy keeps gets no deadline.
    std::int64_t deadline_ms = DeadlineOf(series_.policy(), span);
    if (deadline_ms <= series_.RetentionTime()) deadline_ms = keyspace::kNoDeadline;
    const bool gets_sketch = dump_.HasKey(Measure::kVisitors) && !Exists(span, Measure::kVisitors);
    for (const Dump::Key* key : new_keys_) {
      const std::string name = NameOf(*key, span);
      keyspace::KeyHandle target = series_.Open(name);
      Store(target, key->value, deadline_ms);
      if (key->measure == Measure::kViews) continue;
      RemoveFine(series_.details(), span, key->spelling);
      if (!key->fine) continue;
      ReservedKey fine = OpenFine(series_.details(), span, key->spelling);
      Store(fine.key, keyspace::Value(*key->fine), keyspace::kNoDeadline);
    }
    if (gets_sketch && series_.details().may_exist()) StoredRows(series_.details(), span).Remove();
    if (gets_sketch && dump_.rows) {
      // A copy of a table is only good for saving, so this one is made from the bytes.
      std::string scratch;
      ReservedKey target = series_.details().Open("rows", span.number());
      Store(target.key, keyspace::Value::RowsFromBytes(dump_.rows->View(scratch)),
            keyspace::kNoDeadline);
    }
    for (const Dump::IntervalKey* key : new_interval_keys_) {
      ReservedKey target = series_.details().Open(key->kind, key->number);
      Store(target.key, key->value, key->deadline_ms);
    }
  }

  void Store(keyspace::KeyHandle& key, keyspace::Value value, std::int64_t deadline_ms) const {
    key.Set(std::move(value), deadline_ms);
    const keyspace::Database& database = series_.database();
    if (!database.logs()) return;
    std::string scratch;
    const std::string_view bytes = key.value().View(scratch);
    if (deadline_ms == keyspace::kNoDeadline) return database.Log({"SET", key.name(), bytes});
    database.Log({"SET", key.name(), bytes, "PXAT", std::to_string(deadline_ms)});
  }

  const Series& series_;
  const Dump& dump_;
  const MayUse& may_write_;
  Ledger ledger_;
  std::vector<const Dump::Key*> new_keys_;
  std::vector<const Dump::IntervalKey*> new_interval_keys_;
};

}  // namespace

absl::StatusOr<bool> RestoreDump(const Series& series, const Dump& dump, const MayUse& may_write) {
  if (dump.zone != series.policy().zone) {
    return Error(
        "the dump has the days of {}, but {} is in {}; first give it a policy with that time-zone",
        dump.zone.name(), Quoted(series.name()), series.policy().zone.name());
  }
  FOOTFALL_RETURN_IF_ERROR(CheckIdentity(dump.identity, series.policy().identity));
  return Restoration(series, dump, may_write).Run();
}

}  // namespace footfall::series
