#pragma once

// Aborts, in every build type, if an invariant of ours is broken. Never for bad input.
#define FOOTFALL_CHECK(condition)                       \
  (__builtin_expect(static_cast<bool>(condition), true) \
       ? static_cast<void>(0)                           \
       : ::footfall::CheckFailed(#condition, __FILE__, __LINE__))

namespace footfall {

[[noreturn]] void CheckFailed(const char* condition, const char* file, int line);

}  // namespace footfall
