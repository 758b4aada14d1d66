#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>

namespace footfall::keyspace {

inline constexpr int kSlotCount = 16384;
using SlotSet = std::bitset<kSlotCount>;

// What stands between the first `{` and the next `}`. Empty if the key has no hash tag.
std::string_view HashTagOf(std::string_view key);

// CRC-16/XMODEM, modulo kSlotCount.
std::uint16_t SlotOfBytes(std::string_view bytes);

// The key's slot in Redis Cluster.
inline std::uint16_t SlotOf(std::string_view key) {
  const std::string_view tag = HashTagOf(key);
  return SlotOfBytes(tag.empty() ? key : tag);
}

}  // namespace footfall::keyspace
