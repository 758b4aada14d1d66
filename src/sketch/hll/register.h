// What an element does to a sketch: it picks one of 16,384 registers and offers it a rank. The
// register keeps the highest rank that it has been offered.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace footfall::hll {

inline constexpr int kIndexBits = 14;
inline constexpr std::size_t kRegisterCount = std::size_t{1} << kIndexBits;
inline constexpr std::uint8_t kMaxHashedRank = 64 - kIndexBits + 1;
inline constexpr std::uint8_t kMaxRank = 63;  // What Redis's six bits can hold.

struct Register {
  std::uint16_t index;  // Below kRegisterCount.
  std::uint8_t rank;    // At most kMaxRank.

  friend bool operator==(const Register&, const Register&) = default;
};

// Every register, a byte each: the form through which all others are converted and combined.
struct alignas(64) Ranks : std::array<std::uint8_t, kRegisterCount> {};

static_assert(std::endian::native == std::endian::little, "Words are copied to and from bytes.");

inline std::uint64_t LoadWord(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

inline constexpr std::uint64_t kMurmurSeed = 0xadc83b19;  // Redis's.
inline constexpr std::uint64_t kMurmurMultiplier = 0xc6a4a7935bd1e995;

// Its own inverse.
constexpr std::uint64_t Fold(std::uint64_t word) { return word ^ (word >> 47); }

// MurmurHash64A.
inline std::uint64_t Murmur(std::string_view bytes) {
  constexpr std::uint64_t kMultiplier = kMurmurMultiplier;
  const std::size_t size = bytes.size();
  std::uint64_t hash = kMurmurSeed ^ (size * kMultiplier);
  for (std::size_t at = 0; at + 8 <= size; at += 8) {
    hash = (hash ^ (Fold(LoadWord(&bytes[at]) * kMultiplier) * kMultiplier)) * kMultiplier;
  }
  if (size % 8 != 0) {
    std::uint64_t tail = 0;
    if (size > 8) {  // One overlapping load, so that there is no branch on the tail's length.
      tail = LoadWord(&bytes[size - 8]) >> (64 - 8 * (size % 8));
    } else {
      for (std::size_t at = size; at-- > 0;)
        tail = tail << 8 | static_cast<std::uint8_t>(bytes[at]);
    }
    hash = (hash ^ tail) * kMultiplier;
  }
  return Fold(Fold(hash) * kMultiplier);
}

// The hash's low bits are the index, and the position of the next set bit is the rank.
constexpr Register RegisterOfHash(std::uint64_t hash) {
  const std::uint64_t rest = hash >> kIndexBits | std::uint64_t{1} << (kMaxHashedRank - 1);
  return {static_cast<std::uint16_t>(hash % kRegisterCount),
          static_cast<std::uint8_t>(std::countr_zero(rest) + 1)};
}

inline Register Hash(std::string_view element) { return RegisterOfHash(Murmur(element)); }

constexpr bool CanBeHashed(Register r) { return r.rank >= 1 && r.rank <= kMaxHashedRank; }

}  // namespace footfall::hll
