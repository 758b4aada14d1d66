#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "base/clock.h"

namespace footfall {

// Stands still at 2027-01-15 08:00:00 UTC until it is moved.
class FakeClock final : public Clock {
 public:
  std::int64_t NowNanos() const override { return wall_offset_ns_ + Read(); }
  std::int64_t SteadyMillis() const override { return Read() / 1'000'000; }

  // Time passes.
  void Advance(std::chrono::nanoseconds step) { steady_ns_ += step.count(); }
  // No time passes, but somebody sets the wall clock.
  void Jump(std::chrono::nanoseconds step) { wall_offset_ns_ += step.count(); }
  // Makes everything that is timed take that long.
  void AdvanceOnEachReading(std::chrono::nanoseconds step) { ns_per_reading_ = step.count(); }

 private:
  std::int64_t Read() const { return steady_ns_ += ns_per_reading_; }

  std::atomic<std::int64_t> ns_per_reading_ = 0;
  mutable std::atomic<std::int64_t> steady_ns_ = 0;
  std::atomic<std::int64_t> wall_offset_ns_ = 1'800'000'000'000'000'000;
};

}  // namespace footfall
