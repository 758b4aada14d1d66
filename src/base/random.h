#pragma once

#include <cstdint>
#include <string>

namespace footfall {

// From a generator for each thread, seeded by the system. Not for secrets.
std::uint64_t RandomNumber();

// 40 hex digits, as Redis names a run or a history of changes.
std::string RandomId();

}  // namespace footfall
