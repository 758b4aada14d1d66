#include "data/series/retention.h"

#include <algorithm>
#include <optional>
#include <string>

namespace footfall::series {
namespace {

using keyspace::KeyHandle;
using keyspace::kNoDeadline;

// kNoDeadline for a key that it keeps for ever. Empty for a kind of roll-up that it does not have.
std::optional<std::int64_t> DeadlineIfAny(const Policy& policy, Span span) {
  const std::int64_t deadline_ms = DeadlineOf(policy, span);
  const bool is_for_ever = span.unit ? span.is_day() : policy.all_time;
  return deadline_ms != kNoDeadline || is_for_ever ? std::optional(deadline_ms) : std::nullopt;
}

// Whether a key goes from its old policy's deadline to the new one's.
bool ShouldFollow(const Series& series, std::int64_t old_ms, std::int64_t new_ms) {
  const std::int64_t now_ms = series.RetentionTime();
  if (new_ms == kNoDeadline || new_ms > std::max(old_ms, now_ms)) return true;
  // In a cluster, an overdue key waits for a lease only while it has its policy's deadline.
  // Elsewhere it is left alone, since Redis would take a deadline that has passed for a deletion.
  return series.database().keyspace().is_clustered() && old_ms != new_ms && old_ms <= now_ms;
}

void ChangeDeadline(const Series& series, KeyHandle& key, std::int64_t deadline_ms) {
  if (deadline_ms == kNoDeadline) {
    key.Persist();
    return series.database().Log({"PERSIST", key.name()});
  }
  key.SetDeadline(deadline_ms);
  series.database().Log({"PEXPIREAT", key.name(), std::to_string(deadline_ms)});
}

}  // namespace

void ExtendDeadlines(const Series& series, const Policy& earlier) {
  for (const Measure measure : kMeasures) {
    series.ForEachKey(measure, series.Keys(measure), [&](KeyHandle& key, Span span) {
      if (key.deadline_ms() == kNoDeadline || key.deadline_ms() != DeadlineOf(earlier, span))
        return;
      const std::optional<std::int64_t> deadline_ms = DeadlineIfAny(series.policy(), span);
      if (deadline_ms && ShouldFollow(series, key.deadline_ms(), *deadline_ms))
        ChangeDeadline(series, key, *deadline_ms);
    });
  }
}

std::int64_t ApplyDeadlines(const Series& series) {
  const std::int64_t now_ms = series.RetentionTime();
  const auto for_each_concerned = [&](absl::FunctionRef<void(KeyHandle&, std::int64_t)> visit) {
    for (const Measure measure : kMeasures) {
      if (measure == Measure::kViews && !series.policy().count_views) continue;
      series.ForEachKey(measure, series.AllKeys(measure), [&](KeyHandle& key, Span span) {
        const std::optional<std::int64_t> deadline_ms = DeadlineIfAny(series.policy(), span);
        if (deadline_ms && *deadline_ms != key.deadline_ms() && Holds(key.value(), measure))
          visit(key, *deadline_ms);
      });
    }
  };
  // Counted first, since a day that rolls up takes its views along.
  std::int64_t count = 0;
  for_each_concerned([&](KeyHandle&, std::int64_t) { ++count; });
  for_each_concerned([&](KeyHandle& key, std::int64_t deadline_ms) {
    if (deadline_ms != kNoDeadline && deadline_ms <= now_ms) return key.ExpireNow();
    ChangeDeadline(series, key, deadline_ms);
  });
  return count;
}

}  // namespace footfall::series
