#pragma once

#include <string_view>

namespace footfall {

// Footfall's own version, such as "0.1.0".
std::string_view Version();

// The Redis whose commands and replies we offer. Clients choose their features by it.
inline constexpr std::string_view kRedisVersion = "7.2.4";
inline constexpr int kRedisVersionNumber = 0x070204;

}  // namespace footfall
