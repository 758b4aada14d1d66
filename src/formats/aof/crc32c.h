#pragma once

#include <cstdint>
#include <string_view>

namespace footfall::aof {

// Castagnoli's CRC, as in iSCSI and ext4.
std::uint32_t Crc32c(std::string_view bytes);

}  // namespace footfall::aof
