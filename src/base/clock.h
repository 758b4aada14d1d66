#pragma once

#include <cstdint>

namespace footfall {

// The time, replaceable in tests. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;

  // Since the Unix epoch, for dates and keys' deadlines. It can be set, so it may jump either way.
  virtual std::int64_t NowNanos() const = 0;
  std::int64_t NowMillis() const { return NowNanos() / 1'000'000; }

  // Since an arbitrary start, for intervals and time-outs. It never jumps.
  virtual std::int64_t SteadyMillis() const = 0;
};

class SystemClock final : public Clock {
 public:
  std::int64_t NowNanos() const override;
  std::int64_t SteadyMillis() const override;
};

}  // namespace footfall
