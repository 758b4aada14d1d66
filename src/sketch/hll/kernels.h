// The loops over all 16,384 registers, each run with the best vector instructions of this CPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sketch/hll/estimator.h"
#include "sketch/hll/register.h"
#include "sketch/hll/register_list.h"

namespace footfall::hll {

// Four bits a register, each an offset from a base rank. Byte i has register i in its low half and
// register i + 8192 in its high half, so that unpacking needs no shuffle.
using Nibbles = std::array<std::uint8_t, kRegisterCount / 2>;
inline constexpr std::uint8_t kMaxNibble = 15;

constexpr unsigned ShiftOfNibble(std::uint16_t index) {
  return index / unsigned{sizeof(Nibbles)} * 4;
}
inline std::uint8_t NibbleAt(const Nibbles& nibbles, std::uint16_t index) {
  return nibbles[index % sizeof(Nibbles)] >> ShiftOfNibble(index) & kMaxNibble;
}

inline void SetNibbleAt(Nibbles& nibbles, std::uint16_t index, unsigned nibble) {
  nibbles[index % sizeof(Nibbles)] ^=
      static_cast<std::uint8_t>((NibbleAt(nibbles, index) ^ nibble) << ShiftOfNibble(index));
}

struct NibbleSource {
  const Nibbles* nibbles;
  std::uint8_t base;
};

// Sources are read this many at a time: enough to overlap their cache misses, and few enough
// for the hardware prefetcher to follow.
inline constexpr std::size_t kSourcesAtOnce = 8;

// The size of Redis's dense form: register i is the six bits from bit 6i, least significant first.
inline constexpr std::size_t kSixBitSizeBytes = kRegisterCount * 6 / 8;

struct Survey {
  Tally tally;
  std::uint8_t lowest = 0;      // The lowest rank,
  std::uint32_t at_lowest = 0;  // and how many registers have it.
};

Survey SurveyRanks(const Ranks& ranks);

// The registers whose rank is `threshold` or more, by index.
std::vector<Register> ListAtLeast(const Ranks& ranks, std::uint8_t threshold);
// The same in `list`, whose content it replaces.
void ListAtLeast(const Ranks& ranks, std::uint8_t threshold, RegisterList& list);

// Raises each rank to the highest base + nibble that any source has for it.
void RaiseToNibbles(std::span<const NibbleSource> sources, Ranks& ranks);

// The same without leaving the nibbles, for sources in ascending order of base. It stores the
// highest rank's offset from the last base. A source may be `highest` itself.
void KeepHighestNibbles(std::span<const NibbleSource> sources, Nibbles& highest);

// Takes the lowest nibble from all of them, and returns it.
std::uint8_t LowerNibblesToZero(Nibbles& nibbles);

// The highest nibble only says that a rank is an exception, so it is weighed as the one below.
inline constexpr std::uint8_t kMaxWeighedNibble = kMaxNibble - 1;

// Surveys base + nibble over both halves of the bytes. It gives `base` as the lowest.
Survey SurveyNibbles(std::span<const std::uint8_t> bytes, std::uint8_t base);

// Stores each rank's offset from `base`, capped at kMaxNibble. No rank may be below `base`.
void PackNibbles(const Ranks& ranks, std::uint8_t base, Nibbles& nibbles);

void PackSixBits(const Ranks& ranks, std::span<char, kSixBitSizeBytes> bytes);
void UnpackSixBits(std::span<const char, kSixBitSizeBytes> bytes, Ranks& ranks);

}  // namespace footfall::hll
