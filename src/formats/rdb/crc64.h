#pragma once

#include <cstdint>
#include <string_view>

namespace footfall::rdb {

// Redis's CRC-64 (the Jones polynomial, reflected, with no inversion) of `bytes`, continuing from
// the `crc` of whatever came before them.
std::uint64_t Crc64(std::string_view bytes, std::uint64_t crc = 0);

}  // namespace footfall::rdb
