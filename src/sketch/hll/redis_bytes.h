// The string in which Redis stores a HyperLogLog.
//
//   offset  size  field
//        0     4  "HYLL"
//        4     1  encoding: 0 dense, 1 sparse
//        5     3  unused
//        8     8  cached count, little-endian; the top bit marks it stale
//       16     -  16,384 registers: 6 bits each if dense, run-length coded if sparse
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "sketch/hll/sketch.h"

namespace footfall::hll {

enum class Encoding { kNone, kSparse, kDense };

// By the header alone. kNone if the bytes are not a sketch at all.
Encoding EncodingOf(std::string_view bytes);
inline Encoding EncodingOf(const Sketch& sketch) {
  return sketch.dense() ? Encoding::kDense : Encoding::kSparse;
}

// Takes constant time.
std::size_t EncodedSize(const Sketch& sketch);

// `out` must be EncodedSize(sketch) long.
void EncodeTo(const Sketch& sketch, std::span<char> out);
std::string Encode(const Sketch& sketch);

// Accepts untrusted bytes. Fails with kInvalidArgument if they are not a sketch at all (Redis's
// WRONGTYPE), and with kDataLoss unless they describe exactly 16,384 registers (its INVALIDOBJ).
absl::StatusOr<Sketch> Decode(std::string_view bytes);

// A sketch only if Encode would give back the very same bytes. A string without a sketch's header
// is turned down at once, with no allocation.
std::optional<Sketch> DecodeExact(std::string_view bytes);

// Caches `count`, as fresh, in bytes that Decode accepts.
void StoreCachedCount(std::span<char> bytes, std::uint64_t count);

}  // namespace footfall::hll
