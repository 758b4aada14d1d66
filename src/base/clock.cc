#include "base/clock.h"

#include <chrono>

namespace footfall {

std::int64_t SystemClock::NowNanos() const {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(since_epoch).count();
}

std::int64_t SystemClock::SteadyMillis() const {
  const auto since_start = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_start).count();
}

}  // namespace footfall
