#include "keyspace/slot.h"

#include <array>

namespace footfall::keyspace {
namespace {

constexpr std::array<std::uint16_t, 256> kCrcOfByte = [] {
  constexpr unsigned kPolynomial = 0x1021;
  std::array<std::uint16_t, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    unsigned crc = byte << 8;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? kPolynomial : 0);
    table[byte] = static_cast<std::uint16_t>(crc);
  }
  return table;
}();

std::string_view HashedPart(std::string_view key) {
  const std::size_t open = key.find('{');
  if (open == std::string_view::npos) return key;
  const std::size_t close = key.find('}', open + 1);
  if (close == std::string_view::npos || close == open + 1) return key;
  return key.substr(open + 1, close - open - 1);
}

}  // namespace

std::uint16_t SlotOf(std::string_view key) {
  std::uint16_t crc = 0;
  for (const unsigned char byte : HashedPart(key)) {
    crc = static_cast<std::uint16_t>(crc << 8) ^ kCrcOfByte[(crc >> 8) ^ byte];
  }
  return crc % kSlotCount;
}

}  // namespace footfall::keyspace
