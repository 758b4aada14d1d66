#pragma once

#include <cstdint>

namespace footfall {

// From a generator for each thread, seeded by the system. Not for secrets.
std::uint64_t RandomNumber();

}  // namespace footfall
