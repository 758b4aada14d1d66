// Strings of bits, least significant first, in whole words that need not be aligned.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace footfall::hll {

inline std::uint64_t WordAt(const std::uint8_t* bits, std::size_t word) {
  std::uint64_t value = 0;
  std::memcpy(&value, bits + 8 * word, sizeof value);
  return value;
}

inline void SetWordAt(std::uint8_t* bits, std::size_t word, std::uint64_t value) {
  std::memcpy(bits + 8 * word, &value, sizeof value);
}

// The bits of its word that come before `bit`.
constexpr std::uint64_t MaskBelow(std::size_t bit) { return (std::uint64_t{1} << bit % 64) - 1; }

inline bool IsOne(const std::uint8_t* bits, std::size_t bit) {
  return (bits[bit / 8] >> bit % 8 & 1) != 0;
}

inline void SetOne(std::uint8_t* bits, std::size_t bit) {
  bits[bit / 8] |= static_cast<std::uint8_t>(1 << bit % 8);
}

// The first one at or after `bit`, and the last one before it. There must be such a one.
inline std::size_t OneFrom(const std::uint8_t* bits, std::size_t bit) {
  std::size_t word = bit / 64;
  std::uint64_t ones = WordAt(bits, word) & ~MaskBelow(bit);
  while (ones == 0) ones = WordAt(bits, ++word);
  return 64 * word + std::countr_zero(ones);
}

inline std::size_t OneBefore(const std::uint8_t* bits, std::size_t bit) {
  std::size_t word = bit / 64;
  std::uint64_t ones = WordAt(bits, word) & MaskBelow(bit);
  while (ones == 0) ones = WordAt(bits, --word);
  return 64 * word + 63 - std::countl_zero(ones);
}

}  // namespace footfall::hll
