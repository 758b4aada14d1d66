#include "data/series/deposit.h"

namespace footfall::series {

using keyspace::KeyHandle;
using keyspace::Value;

Deposit::Deposit(keyspace::Database database, const Series& series, Spans spans)
    : database_(database),
      series_(series),
      spans_(std::move(spans)),
      place_(keyspace::PlaceOfSeries(series.name())) {}

absl::Status Deposit::CheckSketches() {
  for (std::size_t i = 0; const Span span : spans_) {
    Target& target =
        sketches_[i++].emplace(database_, series_.KeyName(Measure::kVisitors, span), place_, span);
    if (target.key.exists() && target.key.value().sketch() != nullptr) continue;
    absl::StatusOr<hll::Sketch> sketch =
        target.key.exists() ? target.key.value().DecodeSketch() : hll::Sketch();
    if (!sketch.ok()) return {sketch.status().code(), target.name};
    target.replacement.emplace(*std::move(sketch));
  }
  return absl::OkStatus();
}

absl::Status Deposit::CheckViews(std::int64_t views) {
  views_ = views;
  for (std::size_t i = 0; const Span span : spans_) {
    Target& target =
        counters_[i++].emplace(database_, series_.KeyName(Measure::kViews, span), place_, span);
    const std::optional<std::int64_t> before =
        target.key.exists() ? target.key.value().ToInteger() : 0;
    std::int64_t after = 0;
    if (!before || __builtin_add_overflow(*before, views, &after)) {
      return absl::OutOfRangeError(target.name);
    }
    target.replacement.emplace(after);
  }
  return absl::OkStatus();
}

void Deposit::ChangeSketches(absl::FunctionRef<void(KeyHandle&, bool is_new)> change) {
  for (std::optional<Target>& target : sketches_) {
    if (!target) break;
    const bool is_new = !target->key.exists();
    if (target->replacement) target->key.SetKeepingDeadline(*std::move(target->replacement));
    change(target->key, is_new);
    Finish(*target);
  }
}

void Deposit::AddViews() {
  for (std::optional<Target>& target : counters_) {
    if (!target || !target->replacement) break;
    target->key.SetKeepingDeadline(*std::move(target->replacement));
    if (database_.logs()) database_.Log({"INCRBY", target->name, std::to_string(views_)});
    Finish(*target);
  }
}

void Deposit::Finish(Target& target) {
  target.key.RecordAccess();
  if (target.key.deadline_ms() != keyspace::kNoDeadline) return;
  const std::int64_t deadline_ms = series_.DeadlineOf(target.span);
  if (deadline_ms == keyspace::kNoDeadline) return;
  target.key.ExpireAt(deadline_ms);
  database_.Log({"PEXPIREAT", target.name, std::to_string(deadline_ms)});
}

}  // namespace footfall::series
