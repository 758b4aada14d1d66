// How a key has been used, in the three bytes that an entry has to spare. They hold one of:
//
//   recency       the second of the last access, modulo 2^24 (194 days)
//   modification  the same, of the last change
//   frequency     the minute of the last access, modulo 2^16, and then a logarithmic count of
//                 accesses, which loses one for each idle minute
//
// After a change of tracking, old stamps mean nothing until their keys are next used.
#pragma once

#include <array>
#include <cstdint>

namespace footfall::keyspace {

enum class Tracking : std::uint8_t { kRecency, kModification, kFrequency };

class AccessStamp {
 public:
  AccessStamp() = default;
  static AccessStamp New(Tracking tracking, std::int64_t now_ms);
  static AccessStamp OfIdleSeconds(std::int64_t idle_seconds, std::int64_t now_ms) {
    return AccessStamp(now_ms / 1000 - idle_seconds);
  }
  static AccessStamp OfFrequency(int frequency, std::int64_t now_ms);

  void RecordAccess(Tracking tracking, std::int64_t now_ms) {
    if (tracking == Tracking::kRecency) *this = OfIdleSeconds(0, now_ms);
    if (tracking == Tracking::kFrequency) *this = CountedAgain(now_ms);
  }
  void RecordChange(Tracking tracking, std::int64_t now_ms) {
    if (tracking == Tracking::kModification) *this = OfIdleSeconds(0, now_ms);
  }

  std::int64_t IdleSeconds(std::int64_t now_ms) const;
  // From 0 to 255. A new key has 5, and one used a million times about 255.
  int Frequency(std::int64_t now_ms) const;

 private:
  explicit AccessStamp(std::int64_t bits)
      : bytes_{static_cast<std::uint8_t>(bits), static_cast<std::uint8_t>(bits >> 8),
               static_cast<std::uint8_t>(bits >> 16)} {}

  std::int64_t bits() const { return bytes_[0] | bytes_[1] << 8 | bytes_[2] << 16; }
  AccessStamp CountedAgain(std::int64_t now_ms) const;

  std::array<std::uint8_t, 3> bytes_{};
};

}  // namespace footfall::keyspace
