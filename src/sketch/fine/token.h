// What high precision keeps of a visitor. From the most significant bit:
//
//   bits  field
//     14  the index of Redis's register
//      2  the plane, which is the top of the same Murmur hash
//      6  the rank, as in Redis
//     10  the fingerprint, which is the bits below the plane
//     32  part of a SipHash of the id
//
// The first 16 bits are the *position* of a fine register, and the next 16 are its *value*. The
// last 32 make tokens distinct. They are not the rest of the Murmur hash, because that can be run
// backwards to a short id.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "sketch/hll/register.h"

namespace footfall::fine {

using Token = std::uint64_t;
// In ascending order, and each once.
using Tokens = std::vector<Token>;

inline constexpr int kPlaneBits = 2;
inline constexpr int kFingerprintBits = 10;

Token TokenOf(std::string_view id);

constexpr Token MakeToken(std::uint64_t murmur_hash, std::uint32_t one_way_hash) {
  const hll::Register r = hll::RegisterOfHash(murmur_hash);
  const std::uint64_t plane = murmur_hash >> (64 - kPlaneBits);
  const std::uint64_t fingerprint =
      (murmur_hash >> (64 - kPlaneBits - kFingerprintBits)) % (1 << kFingerprintBits);
  return Token{r.index} << 50 | plane << 48 | Token{r.rank} << 42 | fingerprint << 32 |
         one_way_hash;
}

constexpr std::uint16_t PositionOf(Token token) { return static_cast<std::uint16_t>(token >> 48); }
constexpr std::uint16_t ValueOf(Token token) { return static_cast<std::uint16_t>(token >> 32); }

// What the visitor does to Redis's sketch.
constexpr hll::Register Fold(Token token) {
  return {static_cast<std::uint16_t>(PositionOf(token) >> kPlaneBits),
          static_cast<std::uint8_t>(ValueOf(token) >> kFingerprintBits)};
}

// False if no id has that token, as none has 0.
constexpr bool IsSound(Token token) { return hll::CanBeHashed(Fold(token)); }

// Makes Tokens of them.
void SortAndDeduplicate(std::vector<Token>& tokens);

// As std::lower_bound, but it looks first where an even spread would put the token.
std::size_t LowerBound(std::span<const Token> sorted, Token token);

inline bool Contains(std::span<const Token> sorted, Token token) {
  const std::size_t at = LowerBound(sorted, token);
  return at < sorted.size() && sorted[at] == token;
}

}  // namespace footfall::fine
