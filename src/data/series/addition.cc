#include "data/series/addition.h"

#include "data/keyspace/sketch_list.h"

namespace footfall::series {

using keyspace::KeyHandle;

std::optional<Failure> Addition::CheckSketches() {
  for (std::size_t i = 0; const Span span : spans_) {
    Target& target = sketches_[i++].emplace(series_, Measure::kVisitors, span);
    if (!target.key.exists()) {
      target.replacement.emplace(hll::Sketch());
      continue;
    }
    keyspace::SketchList own;
    if (const absl::Status status = own.AddGenuine(target.key.value()); !status.ok())
      return Failure::OfSketch(status, target.name);
    if (target.key.value().sketch() == nullptr) target.replacement.emplace(*own.sketches().front());
  }
  return std::nullopt;
}

std::optional<Failure> Addition::CheckViews(std::int64_t views) {
  views_ = views;
  for (std::size_t i = 0; const Span span : spans_) {
    std::optional<Target>& target = counters_[i++];
    target.emplace(series_, Measure::kViews, span);
    // An application's own counter may have these views already.
    if (!span.is_day() && target->key.exists() && !ledger_.IsTracked(span, Measure::kViews)) {
      target.reset();
      continue;
    }
    const std::optional<std::int64_t> before =
        target->key.exists() ? target->key.value().ToInteger() : 0;
    std::int64_t after = 0;
    if (!before || __builtin_add_overflow(*before, views, &after))
      return Failure{Failure::Kind::kNotACounter, target->name};
    target->replacement.emplace(after);
  }
  return std::nullopt;
}

void Addition::ChangeSketches(Change change) {
  for (std::optional<Target>& target : sketches_) {
    if (!target) continue;
    const bool is_new = !target->key.exists();
    if (is_new && !target->span.is_day()) ledger_.NoteCreated(target->span, Measure::kVisitors);
    if (target->replacement) target->key.SetKeepingDeadline(*std::move(target->replacement));
    change(target->key, target->span, is_new);
    GiveDeadline(*target);
  }
  NotePart(Measure::kVisitors, sketches_);
}

void Addition::AddViews() {
  const keyspace::Database& database = series_.database();
  for (std::optional<Target>& target : counters_) {
    if (!target || !target->replacement) continue;
    const bool is_new = !target->key.exists();
    if (is_new && !target->span.is_day()) ledger_.NoteCreated(target->span, Measure::kViews);
    const std::int64_t deadline_ms =
        is_new ? DeadlineOf(series_.policy(), target->span) : keyspace::kNoDeadline;
    if (deadline_ms != keyspace::kNoDeadline) {
      target->key.Set(*std::move(target->replacement), deadline_ms);
      database.Log(
          {"SET", target->name, std::to_string(views_), "PXAT", std::to_string(deadline_ms)});
    } else {
      target->key.SetKeepingDeadline(*std::move(target->replacement));
      database.LogIncrement(target->name, views_);
    }
    GiveDeadline(*target);
  }
  NotePart(Measure::kViews, counters_);
}

void Addition::GiveDeadline(Target& target) {
  target.key.RecordAccess();
  if (target.key.deadline_ms() != keyspace::kNoDeadline) return;
  const std::int64_t deadline_ms = DeadlineOf(series_.policy(), target.span);
  if (deadline_ms == keyspace::kNoDeadline) return;
  target.key.ExpireAt(deadline_ms);
  series_.database().Log({"PEXPIREAT", target.name, std::to_string(deadline_ms)});
}

void Addition::NotePart(Measure measure, const Targets& targets) {
  if (!spans_.empty() && spans_.front().is_day()) return;
  RollUps holders = kNoRollUp;
  for (const std::optional<Target>& target : targets) holders |= target ? BitOf(target->span) : 0;
  ledger_.AddPart({day_, day_}, measure, holders);
}

void NoteIfWithoutViews(const Series& series, Ledger& ledger, Day day) {
  if (series.Keys(Measure::kViews).At(day.number()) == 0 &&
      ledger.PartsOf(day, Measure::kViews).empty()) {
    ledger.AddPart({day, day}, Measure::kViews, kNoRollUp);
  }
}

bool HasStaleViews(const Series& series, const Ledger& ledger, Day day) {
  return ledger.PartsOf(day, Measure::kViews).Has(kNoRollUp) &&
         ledger.PartsOf(day, Measure::kVisitors).empty() &&
         series.Keys(Measure::kVisitors).At(day.number()) == 0;
}

}  // namespace footfall::series
