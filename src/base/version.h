#pragma once

#include <string_view>

namespace footfall {

// Footfall's own version, such as "0.1.0".
std::string_view Version();

}  // namespace footfall
