// Keeps a wall clock that was set wrongly from expiring the keys of series.
//
// The *trusted time* goes at the pace of the steady clock, and takes over the wall clock's time
// once that has gone an hour without a step. While the wall clock is over a day ahead of it, dated
// keys expire by the trusted time: see Partition::RetentionTime. Each shard has a copy of it, so a
// look-up needs no clock, and is safe from a jump that the guard has yet to see.
#pragma once

#include <cstdint>

#include "base/clock.h"
#include "data/keyspace/keyspace.h"

namespace footfall::keyspace {

// For one thread, which must hold no shard.
class ClockGuard {
 public:
  // Begins with the keyspace's trusted time, or else with the clock's.
  ClockGuard(Keyspace& keyspace, const Clock& clock);

  // Renews the trusted time, and says when a hold begins or ends. Call it often.
  void Check();

 private:
  Keyspace& keyspace_;
  const Clock& clock_;
  // An offset is a Unix time less the steady clock's.
  std::int64_t last_step_ms_;  // By the steady clock.
  std::int64_t offset_ms_;     // The wall clock's, since that step.
  std::int64_t trusted_offset_ms_;
  bool holds_ = false;
};

// For data that has just been loaded. A running server removes keys as they expire, so none has run
// since the earliest deadline of a dated key. If that is over a month ago, the clock may well be
// wrong, and the trusted time begins before that deadline. It needs every shard.
void DoubtTimeIfFarPastData(Keyspace& keyspace, std::int64_t now_ms);

}  // namespace footfall::keyspace
