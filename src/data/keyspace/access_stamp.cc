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

}  // namespace

AccessStamp AccessStamp::New(Tracking tracking, std::int64_t now_ms) {
  return tracking == Tracking::kFrequency ? OfFrequency(kNewKeyFrequency, now_ms)
                                          : OfIdleSeconds(0, now_ms);
}

AccessStamp AccessStamp::OfFrequency(int frequency, std::int64_t now_ms) {
  return AccessStamp(now_ms / kMinuteMs << 8 | frequency);
}

// Another thread's time may be a little ahead of ours, which must not look like a whole turn.
std::int64_t AccessStamp::IdleSeconds(std::int64_t now_ms) const {
  return std::max<std::int64_t>(((now_ms / 1000 + 1 - bits()) & 0xffffff) - 1, 0);
}

int AccessStamp::Frequency(std::int64_t now_ms) const {
  const int idle_minutes = static_cast<int>((now_ms / kMinuteMs + 1 - (bits() >> 8)) & 0xffff) - 1;
  return std::max(bytes_[0] - std::max(idle_minutes, 0), 0);
}

AccessStamp AccessStamp::CountedAgain(std::int64_t now_ms) const {
  const int frequency = Frequency(now_ms);
  const int odds = std::max(frequency - kNewKeyFrequency, 0) * kLogFactor + 1;
  const bool rises = frequency < kMaxFrequency && RandomNumber() % odds == 0;
  return OfFrequency(frequency + (rises ? 1 : 0), now_ms);
}

}  // namespace footfall::keyspace
