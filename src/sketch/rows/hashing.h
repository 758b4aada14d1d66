#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/keyed_hash.h"
#include "sketch/hll/register.h"

namespace footfall::rows {

// For hash tables of values, which visitors can choose.
struct SecretHash {
  std::uint64_t operator()(std::string_view bytes) const {
    static const KeyedHash hash;
    return hash(bytes);
  }
};

// A short hash that is the same on every server, and is stored with each value. A breakdown adds up
// bounds by bucket, and so need not look at most values. A collision only makes a bound looser.
inline constexpr std::size_t kBucketCount = 1 << 16;

inline std::uint16_t BucketOf(std::string_view value) {
  return static_cast<std::uint16_t>(hll::Murmur(value));
}

}  // namespace footfall::rows
