#include "data/keyspace/access_stamp.h"

#include <algorithm>

#include "base/random.h"

namespace footfall::keyspace {
namespace {

// Redis's defaults, so that OBJECT FREQ reads the same.
constexpr int kNewKeyFrequency = 5;
constexpr int kLogFactor = 10;
constexpr int kMaxFrequency = 255;

constexpr std::int64_t kMinuteMs = 60'000;

// The time since a stamp that wraps at `mask`. The stamp may be up to `most_ahead` in the future,
// by another thread's time or from before the clock was set back. That must not look like a whole
// turn, or the keys that were used last would be evicted first.
std::int64_t Since(std::int64_t stamp, std::int64_t now, std::int64_t mask,
                   std::int64_t most_ahead) {
  return std::max<std::int64_t>(((now + most_ahead - stamp) & mask) - most_ahead, 0);
}

}  // namespace

AccessStamp AccessStamp::New(Tracking tracking, std::int64_t now_ms) {
  return tracking == Tracking::kFrequency ? OfFrequency(kNewKeyFrequency, now_ms)
                                          : OfIdleSeconds(0, now_ms);
}

AccessStamp AccessStamp::OfFrequency(int frequency, std::int64_t now_ms) {
  return AccessStamp(now_ms / kMinuteMs << 8 | frequency);
}

std::int64_t AccessStamp::IdleSeconds(std::int64_t now_ms) const {
  constexpr std::int64_t kSecondsInDay = 86'400;
  return Since(bits(), now_ms / 1000, 0xffffff, kSecondsInDay);
}

int AccessStamp::Frequency(std::int64_t now_ms) const {
  constexpr std::int64_t kMinutesInDay = 1'440;
  const std::int64_t idle_minutes = Since(bits() >> 8, now_ms / kMinuteMs, 0xffff, kMinutesInDay);
  return std::max(bytes_[0] - static_cast<int>(idle_minutes), 0);
}

AccessStamp AccessStamp::CountedAgain(std::int64_t now_ms) const {
  const int frequency = Frequency(now_ms);
  const int odds = std::max(frequency - kNewKeyFrequency, 0) * kLogFactor + 1;
  const bool rises = frequency < kMaxFrequency && RandomNumber() % odds == 0;
  return OfFrequency(frequency + (rises ? 1 : 0), now_ms);
}

}  // namespace footfall::keyspace
