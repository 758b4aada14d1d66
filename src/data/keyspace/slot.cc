#include "data/keyspace/slot.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

namespace footfall::keyspace {
namespace {

constexpr std::size_t kWordBytes = 8;

// kCrcOf[i][byte] is the CRC of a word that is zero but for that byte at place i. A CRC is linear,
// so a word's is the XOR of eight look-ups that do not wait for each other.
constexpr auto kCrcOf = [] {
  constexpr unsigned kPolynomial = 0x1021;
  std::array<std::array<std::uint16_t, 256>, kWordBytes> tables{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    unsigned crc = byte << 8;
    for (std::size_t place = kWordBytes; place-- > 0;) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? kPolynomial : 0);
      tables[place][byte] = static_cast<std::uint16_t>(crc);
    }
  }
  return tables;
}();

inline std::uint16_t CrcOfWord(std::uint64_t word) {
  std::uint16_t crc = 0;
#pragma GCC unroll 8
  for (std::size_t place = 0; place < kWordBytes; ++place) {
    crc ^= kCrcOf[place][word >> 8 * place & 0xff];
  }
  return crc;
}

template <typename Word>
std::uint64_t Load(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// One to eight bytes, at the end of a word. Zeros before them do not change this CRC.
inline std::uint64_t LoadAtEnd(const char* bytes, std::size_t size) {
  const std::size_t gap_bits = 8 * (kWordBytes - size);
  if (size >= 4) {
    return Load<std::uint32_t>(bytes) << gap_bits | Load<std::uint32_t>(bytes + size - 4) << 32;
  }
  const auto byte = [&](std::size_t at) { return Load<std::uint8_t>(bytes + at) << 8 * at; };
  return (byte(0) | byte(size / 2) | byte(size - 1)) << gap_bits;
}

[[gnu::noinline]] std::string_view SearchForTag(std::string_view key) {
  const std::size_t open = key.find('{');
  if (open == std::string_view::npos) return {};
  const std::size_t close = key.find('}', open + 1);
  if (close == std::string_view::npos) return {};
  return key.substr(open + 1, close - open - 1);
}

}  // namespace

std::string_view HashTagOf(std::string_view key) {
#ifdef __SSE2__
  // Most tags end in the first 16 bytes, where two calls to memchr cost far more than the search.
  if (key.size() >= kWordBytes) {
    const std::size_t second = std::min(key.size() - kWordBytes, kWordBytes);
    const __m128i words =
        _mm_unpacklo_epi64(_mm_loadu_si64(key.data()), _mm_loadu_si64(&key[second]));
    const auto places_of = [&](char wanted) {
      const unsigned bits = _mm_movemask_epi8(_mm_cmpeq_epi8(words, _mm_set1_epi8(wanted)));
      return (bits & 0xff) | bits >> kWordBytes << second;
    };
    const unsigned opens = places_of('{');
    const unsigned from_first_open = -(opens & -opens);
    if (const unsigned closes = places_of('}') & from_first_open; closes != 0)
      return {&key[std::countr_zero(opens) + 1], &key[std::countr_zero(closes)]};
    if (key.size() <= 2 * kWordBytes) return {};
  }
#endif
  return SearchForTag(key);
}

std::uint16_t SlotOfBytes(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const std::size_t head_bytes = (bytes.size() - 1) % kWordBytes + 1;
  std::uint16_t crc = CrcOfWord(LoadAtEnd(bytes.data(), head_bytes));
  for (std::size_t at = head_bytes; at < bytes.size(); at += kWordBytes) {
    crc = CrcOfWord(Load<std::uint64_t>(&bytes[at]) ^ __builtin_bswap16(crc));
  }
  return crc % kSlotCount;
}

}  // namespace footfall::keyspace
