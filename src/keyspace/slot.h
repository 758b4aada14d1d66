#pragma once

#include <cstdint>
#include <string_view>

namespace footfall::keyspace {

inline constexpr int kSlotCount = 16384;

// The key's slot in Redis Cluster: CRC-16/XMODEM, modulo kSlotCount, of its hash tag if it has one
// and of the whole key otherwise. The tag is what stands between the first `{` and the next `}`,
// unless that is empty.
std::uint16_t SlotOf(std::string_view key);

}  // namespace footfall::keyspace
