#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "base/clock.h"

namespace footfall {

// Stands still at 2027-01-15 08:00:00 UTC until it is moved.
class FakeClock final : public Clock {
 public:
  std::int64_t NowMicros() const override { return now_us_; }
  void Advance(std::chrono::microseconds step) { now_us_ += step.count(); }

 private:
  std::atomic<std::int64_t> now_us_ = 1'800'000'000'000'000;
};

}  // namespace footfall
