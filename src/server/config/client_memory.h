#pragma once

#include <cstddef>

#include "server/config/settings.h"

namespace footfall::config {

// What maxmemory-clients comes to in bytes, or 0 for no limit. `usable_bytes` is the memory of the
// machine or the container.
std::size_t ClientMemoryLimit(const Settings& settings, std::size_t usable_bytes);

}  // namespace footfall::config
