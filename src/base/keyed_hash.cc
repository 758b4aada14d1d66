#include "base/keyed_hash.h"

#include <unistd.h>

#define XXH_INLINE_ALL
#ifndef NDEBUG  // GCC's -Og cannot do the inlining that xxHash would force.
#define XXH_NO_INLINE_HINTS 1
#endif
#include <xxhash.h>

#include "base/check.h"

namespace footfall {

KeyedHash::KeyedHash() {
  static_assert(sizeof secret_ >= XXH3_SECRET_SIZE_MIN);
  const int result = getentropy(secret_.data(), sizeof secret_);
  FOOTFALL_CHECK(result == 0);
}

// A seed is not enough: where a hash mixes the input with public constants, as Abseil's does, input
// that cancels one collides under every seed.
std::uint64_t KeyedHash::operator()(std::string_view bytes) const {
  return XXH3_64bits_withSecret(bytes.data(), bytes.size(), secret_.data(), sizeof secret_);
}

}  // namespace footfall
