#include "data/keyspace/clock_guard.h"

#include <algorithm>
#include <cstdlib>

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"

namespace footfall::keyspace {
namespace {

constexpr std::int64_t kHourMs = 3'600'000;
constexpr std::int64_t kDayMs = 24 * kHourMs;
constexpr std::int64_t kLargestDriftMs = 60'000;  // Any more is a step.

std::int64_t TrustedTimeOf(Keyspace& keyspace) {
  const ShardLock lock(keyspace, OnlyShard(0));
  return keyspace.trusted_time_ms(0);
}

}  // namespace

ClockGuard::ClockGuard(Keyspace& keyspace, const Clock& clock)
    : keyspace_(keyspace),
      clock_(clock),
      last_step_ms_(clock.SteadyMillis()),
      offset_ms_(clock.NowMillis() - last_step_ms_),
      trusted_offset_ms_(std::min(clock.NowMillis(), TrustedTimeOf(keyspace)) - last_step_ms_) {
  Check();
}

void ClockGuard::Check() {
  const std::int64_t steady_ms = clock_.SteadyMillis();
  const std::int64_t offset_ms = clock_.NowMillis() - steady_ms;
  if (std::abs(offset_ms - offset_ms_) > kLargestDriftMs) {
    offset_ms_ = offset_ms;
    last_step_ms_ = steady_ms;
  }
  const bool has_lasted = steady_ms - last_step_ms_ >= kHourMs;
  if (has_lasted) trusted_offset_ms_ = offset_ms;

  const std::int64_t lead_ms = offset_ms - trusted_offset_ms_;
  const bool holds = lead_ms > kLargestTrustedJumpMs;
  if (holds && !holds_) {
    spdlog::warn(
        "The system clock has jumped {:.1f} days ahead of the last time that was trusted. No data "
        "of a series expires on that account until the new time has lasted an hour. If it is "
        "wrong, set the clock right before then",
        static_cast<double>(lead_ms) / kDayMs);
  } else if (!holds && holds_) {
    spdlog::warn("The system clock {}, so series expire by it again",
                 has_lasted ? "has kept its new time for an hour" : "has been set back");
  }
  holds_ = holds;

  for (int shard = 0; shard < kShardCount; ++shard) {
    const ShardLock lock(keyspace_, OnlyShard(shard));
    keyspace_.set_trusted_time_ms(shard, steady_ms + trusted_offset_ms_);
  }
}

void DoubtTimeIfFarPastData(Keyspace& keyspace, std::int64_t now_ms) {
  constexpr std::int64_t kLongestLikelyStopMs = 31 * kDayMs;
  std::int64_t earliest_ms = now_ms;
  keyspace.ForEachPartition([&](const Partition& partition) {
    for (Table::Position at = 0; at < Table::kEnd;) {
      at = partition.table().VisitBucket(at, [&](const Entry& entry) {
        if (entry.is_dated() && entry.IsExpired(earliest_ms)) earliest_ms = entry.deadline_ms();
      });
    }
  });
  if (now_ms - earliest_ms <= kLongestLikelyStopMs) return;
  // Early enough that the trusted time does not reach that deadline during the hold.
  for (int shard = 0; shard < kShardCount; ++shard)
    keyspace.set_trusted_time_ms(shard, std::max(earliest_ms, kDayMs) - kDayMs);
}

}  // namespace footfall::keyspace
