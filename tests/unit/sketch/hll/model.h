// A Redis HyperLogLog done the plain, slow way, sharing no code with the library.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/register.h"
#include "sketch/hll/sketch.h"

namespace footfall::hll {

inline constexpr std::size_t kDefaultLimit = 3000;
inline constexpr std::size_t kNoLimit = SIZE_MAX;

struct Model {
  bool Raise(Register r, std::size_t sparse_max_bytes);
  void Merge(const std::vector<const Model*>& sources, std::size_t sparse_max_bytes);
  std::uint64_t Count();

  std::uint64_t Estimate() const;
  std::string Bytes() const;
  Sketch ToSketch() const;

  std::array<std::uint8_t, 16384> ranks{};
  bool dense = false;
  std::string unused = std::string(3, '\0');
  std::uint64_t cached_count = 0;
  bool stale = true;
};

// Whether the two have the same registers, bytes and estimate.
testing::AssertionResult Agree(const Sketch& sketch, const Model& model);

using Random = std::mt19937_64;

// A number from `low` to `high`, both included.
inline std::size_t Between(Random& random, std::size_t low, std::size_t high) {
  return low + random() % (high - low + 1);
}

inline Register At(std::size_t index, std::size_t rank) {
  return {static_cast<std::uint16_t>(index), static_cast<std::uint8_t>(rank)};
}

// A register as a new element would give it.
Register Visitor(Random& random);

// A sparse model after that many visitors, however long its string.
Model Visited(Random& random, std::size_t visitors);

// A dense model with the ranks that about 16,384 * 2^`doublings` visitors would leave.
Model Crowded(Random& random, int doublings);

// A dense model with ranks spread evenly from `low` to `high`, as no real elements would leave.
Model Foreign(Random& random, std::size_t low, std::size_t high);

}  // namespace footfall::hll
