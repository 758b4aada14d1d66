#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "sketch/hll/bounds.h"

namespace footfall::fine {

// A number of visitors, and how well it is known.
struct Cardinality {
  static Cardinality Exactly(std::uint64_t count) { return {count, {count, count}, true}; }

  // For a part of a whole that has been estimated apart, and must not come out larger than it.
  Cardinality AtMost(std::uint64_t whole) const {
    if (is_exact || count <= whole) return *this;
    return {whole, {std::min(bounds.low, whole), bounds.high}};
  }

  friend bool operator==(const Cardinality&, const Cardinality&) = default;

  std::uint64_t count = 0;
  hll::Bounds bounds;  // 95%. The count is within them.
  bool is_exact = false;
};

inline std::uint64_t RoundCount(double size) {
  return static_cast<std::uint64_t>(std::round(std::clamp(size, 0.0, 0x1p62)));
}

}  // namespace footfall::fine
