#pragma once

#include <cstdint>

namespace footfall {

// Wall-clock time since the Unix epoch, replaceable in tests. Thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;

  virtual std::int64_t NowNanos() const = 0;
  std::int64_t NowMillis() const { return NowNanos() / 1'000'000; }
};

class SystemClock final : public Clock {
 public:
  std::int64_t NowNanos() const override;
};

}  // namespace footfall
