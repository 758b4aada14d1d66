#pragma once

#include <cstdint>
#include <string_view>

namespace footfall::aof {

// Castagnoli's CRC, as in iSCSI and ext4, continuing from the `crc` of whatever came before.
std::uint32_t Crc32c(std::string_view bytes, std::uint32_t crc = 0);

}  // namespace footfall::aof
