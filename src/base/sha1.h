#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace footfall {

inline constexpr std::size_t kSha1HexSize = 40;

// In lower case.
std::string Sha1Hex(std::string_view bytes);

}  // namespace footfall
