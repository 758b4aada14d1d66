#include "data/series/roll_up.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "data/keyspace/sketch_list.h"
#include "data/series/addition.h"
#include "data/series/stored_fine.h"
#include "data/series/stored_intervals.h"
#include "data/series/stored_rows.h"

namespace footfall::series {
namespace {

using keyspace::KeyHandle;
using keyspace::SketchList;
using Cause = Departure::Cause;

// About how much a roll-up grows by taking that day. Empty if its key holds something else.
std::optional<std::size_t> GrowthOf(const Series& series, Span roll_up, const Departure& day) {
  constexpr std::size_t kLargestFormBytes = sizeof(hll::LargeForm) + sizeof(hll::Nibbles);
  const std::string name = series.KeyName(Measure::kVisitors, roll_up);
  const KeyHandle key = series.Open(name);
  if (!key.exists()) return day.allocated_bytes;
  if (!SketchList().AddGenuine(key.value()).ok()) return std::nullopt;
  const std::size_t room =
      kLargestFormBytes - std::min(kLargestFormBytes, key.value().allocated_bytes());
  return std::min(room, day.value.allocated_bytes());
}

// Those that an evicted day can go into without taking more memory than it leaves.
Spans AffordableRollUps(const Series& series, const Spans& kept, const Departure& day) {
  Spans chosen;
  std::size_t freed = day.allocated_bytes;
  for (const Span roll_up : kept) {
    const std::optional<std::size_t> growth = GrowthOf(series, roll_up, day);
    if (!growth || *growth > freed) continue;
    freed -= *growth;
    chosen.push_back(roll_up);
  }
  return chosen;
}

// Where no key may be evicted to make room, the day waits until there is some.
bool MustWaitForMemory(const Series& series, const Spans& kept, const Departure& day,
                       std::size_t detail_bytes) {
  const keyspace::Keyspace& keyspace = series.database().keyspace();
  const std::size_t freed = day.allocated_bytes + detail_bytes;
  if (keyspace.evicts() || keyspace.HasRoomFor(kept.size() * freed)) return false;
  std::size_t growth = 0;
  for (const Span roll_up : kept)
    growth += GrowthOf(series, roll_up, day).value_or(0) + detail_bytes;
  return growth > freed && !keyspace.HasRoomFor(growth - freed);
}

// On a replica of Redis, the roll-ups that someone else has merged the day into.
RollUps FindHolders(const Series& series, Day day, const hll::Sketch& visitors) {
  RollUps holders = kNoRollUp;
  for (const RollUps bit : kEachRollUp) {
    const std::string name = series.KeyName(Measure::kVisitors, RollUpOf(day, bit));
    const KeyHandle key = series.Open(name);
    SketchList list;
    if (key.exists() && list.AddGenuine(key.value()).ok() && hll::Covers(list.sketches(), visitors))
      holders |= bit;
  }
  return holders;
}

Verdict KeepDay(const Departure& day, const Failure& why) {
  spdlog::warn("{} is kept without a deadline, as {} cannot take what it holds", Quoted(day.name),
               Quoted(why.name));
  return Verdict::kKeep;
}

// Midnight logs this for every series at once, so each roll-up gets the shortest form that will do.
void MergeDay(const Series& series, const Departure& day, const SketchList& visitors,
              KeyHandle& roll_up, Span span, bool is_new) {
  constexpr std::size_t kShortSketchBytes = 64;
  const keyspace::Database& database = series.database();
  const hll::Sketch& sketch = *visitors.sketches().front();
  if (!is_new && !sketch.dense() && hll::Covers({{roll_up.value().sketch()}}, sketch)) return;
  roll_up.Modify([&](keyspace::Value& value) {
    value.sketch()->Merge(visitors.sketches(), database.keyspace().sparse_max_bytes());
  });
  if (!database.logs()) return;
  const std::int64_t deadline_ms = is_new && roll_up.value().size() <= kShortSketchBytes
                                       ? DeadlineOf(series.policy(), span)
                                       : keyspace::kNoDeadline;
  if (deadline_ms == keyspace::kNoDeadline)
    return database.Log({"PFMERGE", roll_up.name(), day.name});
  roll_up.ExpireAt(deadline_ms);
  std::string scratch;
  database.Log(
      {"SET", roll_up.name(), roll_up.value().View(scratch), "PXAT", std::to_string(deadline_ms)});
}

std::optional<Failure> PassViews(const Series& series, Ledger& ledger, Day day,
                                 const Spans& roll_ups, std::int64_t views) {
  Addition addition(series, ledger, day, roll_ups);
  std::optional<Failure> failure = addition.CheckViews(views);
  if (!failure) addition.AddViews();
  return failure;
}

// Whatever their deadline, since an application's INCR gives them none.
void TakeViewsAlong(const Series& series, Ledger& ledger, Day day, const Spans& roll_ups) {
  series.ForEachKey(Measure::kViews, series.KeysIn(Measure::kViews, {day, day}),
                    [&](KeyHandle& key, Span) {
                      const std::optional<std::int64_t> views = key.value().ToInteger();
                      if (!views || PassViews(series, ledger, day, roll_ups, *views)) return;
                      series.database().LogRemoval(key.name());
                      key.Remove();
                    });
}

// The rows of a day whose key is leaving.
class DepartingRows {
 public:
  DepartingRows(const Series& series, const Departure& day, const SketchList& visitors)
      : series_(series), day_(day) {
    if (series.details().may_exist())
      state_ = rows_.emplace(series.details(), day.span).StateBeside(visitors.sketches());
  }

  std::size_t allocated_bytes() const { return rows_ ? rows_->allocated_bytes() : 0; }

  // They are most of what an eviction frees, so they go into no roll-up then.
  void PassTo(Span roll_up, bool is_new) const {
    if (!rows_) return;
    StoredRows target(series_.details(), roll_up);
    const bool passes = state_ != RowState::kNone && day_.cause == Cause::kExpiry;
    if (passes) target.Merge(*rows_->table(), RowLimitsOf(series_.policy()), is_new);
    if (!passes || state_ != RowState::kWhole) target.NoteVisitorsInNoRow();
  }

  // They stay if they belong to the day's key in its other spelling.
  void Remove() {
    const bool has_other_key = (series_.Keys(Measure::kVisitors).At(day_.span.number()) &
                                keyspace::kSketchBits) == keyspace::kSketchBits;
    if (rows_ && (state_ != RowState::kNone || !has_other_key)) rows_->Remove();
  }

 private:
  const Series& series_;
  const Departure& day_;
  std::optional<StoredRows> rows_;
  RowState state_ = RowState::kNone;
};

// The fine sketch of a day whose key is leaving.
class DepartingFine {
 public:
  DepartingFine(const Series& series, const Departure& day) : series_(series), day_(day) {
    KeyHandle key = series.Open(day.name);
    if (!series.policy().has_high_precision || !key.exists()) return;
    sketch_ = FindFine(series.details(), key, day.span);
    room_bytes_ = allocated_bytes();
  }

  std::size_t allocated_bytes() const {
    return sketch_ != nullptr ? sketch_->allocated_bytes() : 0;
  }

  // An evicted one goes only into roll-ups that together grow by no more than it frees.
  FineVisitors For(KeyHandle& roll_up, Span span) {
    if (sketch_ == nullptr || day_.cause != Cause::kEviction) return {.sketch = sketch_};
    const fine::Sketch* own = FindFine(series_.details(), roll_up, span);
    const std::size_t growth = own != nullptr && own->is_exact() ? allocated_bytes() : 0;
    if (growth > room_bytes_) return {};
    room_bytes_ -= growth;
    return {.sketch = sketch_};
  }

  void Remove() const {
    RemoveFine(series_.details(), day_.span, SpellingOf(day_.name, day_.span));
  }

 private:
  const Series& series_;
  const Departure& day_;
  const fine::Sketch* sketch_ = nullptr;
  std::size_t room_bytes_ = 0;
};

Verdict RollUpDay(const Series& series, Ledger& ledger, const Departure& key) {
  const Day day = key.span.day;
  SketchList visitors;
  const bool is_sound = visitors.AddGenuine(key.value).ok();
  DepartingRows rows(series, key, visitors);
  DepartingFine fine(series, key);
  if (key.cause == Cause::kPrimary && is_sound) {
    rows.Remove();
    fine.Remove();
    ledger.AddPart({day, day}, Measure::kVisitors,
                   FindHolders(series, day, *visitors.sketches().front()));
    NoteIfWithoutViews(series, ledger, day);
    return Verdict::kRemove;
  }

  Spans roll_ups = is_sound && series.policy().rolls_up()
                       ? KeptRollUps(series.policy(), day, series.RetentionDay())
                       : Spans();
  if (key.cause == Cause::kEviction) {
    roll_ups = AffordableRollUps(series, roll_ups, key);
  } else if (MustWaitForMemory(series, roll_ups, key,
                               rows.allocated_bytes() + fine.allocated_bytes())) {
    return Verdict::kRetryLater;
  }
  Addition addition(series, ledger, day, roll_ups);
  if (const std::optional<Failure> failure = addition.CheckSketches())
    return KeepDay(key, *failure);
  addition.ChangeSketches([&](KeyHandle& roll_up, Span span, bool is_new) {
    RaiseWithFine(series.details(), roll_up, span, fine.For(roll_up, span),
                  [&] { MergeDay(series, key, visitors, roll_up, span, is_new); });
    rows.PassTo(span, is_new);
  });
  rows.Remove();
  fine.Remove();
  if (key.cause == Cause::kEviction) RemoveIntervals(series.details(), {day, day});
  if (!roll_ups.empty() && series.policy().count_views)
    TakeViewsAlong(series, ledger, day, roll_ups);
  NoteIfWithoutViews(series, ledger, day);
  return roll_ups.empty() ? Verdict::kRemove : Verdict::kRolledUp;
}

// The days that a found roll-up was taken to hold. For all time, those before the first that has a
// key.
void LoseDaysOfFound(const Series& series, Ledger& ledger, Span roll_up) {
  const RunMap& keys = series.Keys(Measure::kVisitors);
  const int first = std::max(roll_up.days().first.number(), 0);
  int last = std::min(roll_up.days().last, series.Today()).number();
  if (!roll_up.unit) last = std::min(last, keys.runs().front().first);
  for (int day = first; day <= last;) {
    const RunMap::Run run = keys.RunFrom(day);
    const Days days{Day::FromNumber(day), Day::FromNumber(std::min(run.last, last))};
    if (run.value == 0) {
      ledger.ChangeParts(days, Measure::kVisitors,
                         [](Parts parts) { return parts.empty() ? parts.With(kNoRollUp) : parts; });
    }
    day = days.last.number() + 1;
  }
}

void LoseRollUp(const Series& series, Ledger& ledger, const Departure& key) {
  if (series.details().may_exist()) StoredRows(series.details(), key.span).Remove();
  RemoveFine(series.details(), key.span, Spelling::kCompact);
  if (!ledger.IsTracked(key.span, Measure::kVisitors)) {
    if (series.HoldsMoreThanItsDays(key.span)) {
      LoseDaysOfFound(series, ledger, key.span);
    } else if (key.cause != Cause::kEviction && !ledger.HasPartIn(key.span, Measure::kVisitors)) {
      return;
    }
  }
  ledger.NoteLost(key.span, Measure::kVisitors);
}

// An evicted counter makes one new roll-up at most, or evicting it would take memory.
Spans AffordableCounters(const Series& series, const Spans& kept) {
  Spans chosen;
  bool may_create = true;
  for (const Span roll_up : kept) {
    const bool exists = series.Keys(Measure::kViews).At(roll_up.number()) != 0;
    if (exists || std::exchange(may_create, false)) chosen.push_back(roll_up);
  }
  return chosen;
}

bool MustViewsWaitForMemory(const Series& series, const Spans& kept, const Departure& day) {
  const keyspace::Keyspace& keyspace = series.database().keyspace();
  return !keyspace.evicts() && !keyspace.HasRoomFor(kept.size() * day.allocated_bytes) &&
         AffordableCounters(series, kept).size() < kept.size();
}

Verdict RollUpViewsOfDay(const Series& series, Ledger& ledger, const Departure& key) {
  const Day day = key.span.day;
  const std::optional<std::int64_t> views = key.value.ToInteger();
  Spans roll_ups;
  if (views && key.cause != Cause::kPrimary && !HasStaleViews(series, ledger, day)) {
    roll_ups = KeptRollUps(series.policy(), day, series.RetentionDay());
  }
  if (key.cause == Cause::kEviction) {
    roll_ups = AffordableCounters(series, roll_ups);
  } else if (MustViewsWaitForMemory(series, roll_ups, key)) {
    return Verdict::kRetryLater;
  }
  if (const std::optional<Failure> failure =
          PassViews(series, ledger, day, roll_ups, views.value_or(0))) {
    if (key.cause == Cause::kExpiry) return KeepDay(key, *failure);
    ledger.AddPart({day, day}, Measure::kViews, kNoRollUp);
  }
  return roll_ups.empty() ? Verdict::kRemove : Verdict::kRolledUp;
}

}  // namespace

Verdict RollUpOrLose(const Series& series, Measure measure, const Departure& key) {
  Ledger ledger = series.ReadLedger();
  Verdict verdict = Verdict::kRemove;
  if (key.span.is_day()) {
    verdict = measure == Measure::kVisitors ? RollUpDay(series, ledger, key)
                                            : RollUpViewsOfDay(series, ledger, key);
  } else if (measure == Measure::kVisitors) {
    LoseRollUp(series, ledger, key);
  } else {
    ledger.NoteLost(key.span, Measure::kViews);
  }
  series.WriteLedger(ledger);
  return verdict;
}

}  // namespace footfall::series
