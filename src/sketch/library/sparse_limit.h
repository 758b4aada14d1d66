#pragma once

#include <cstddef>

namespace footfall::hll {

// The default of hll-sparse-max-bytes, in Redis and here, for sketches that are made outside a
// server. With it they get the encoding that a server would have given them.
inline constexpr std::size_t kDefaultSparseMaxBytes = 3000;

}  // namespace footfall::hll
