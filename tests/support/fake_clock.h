#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "base/clock.h"

namespace footfall {

// Stands still at 2027-01-15 08:00:00 UTC until it is moved.
class FakeClock final : public Clock {
 public:
  std::int64_t NowNanos() const override { return now_ns_ += ns_per_reading_; }
  void Advance(std::chrono::nanoseconds step) { now_ns_ += step.count(); }
  // Makes everything that is timed take that long.
  void AdvanceOnEachReading(std::chrono::nanoseconds step) { ns_per_reading_ = step.count(); }

 private:
  std::atomic<std::int64_t> ns_per_reading_ = 0;
  mutable std::atomic<std::int64_t> now_ns_ = 1'800'000'000'000'000'000;
};

}  // namespace footfall
