#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace footfall {

// A hash for names that clients choose. Each object has its own random secret, so that a client
// cannot prepare names that collide.
class KeyedHash {
 public:
  KeyedHash();

  std::uint64_t operator()(std::string_view bytes) const;

 private:
  std::array<std::uint64_t, 24> secret_;
};

}  // namespace footfall
