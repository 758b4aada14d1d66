// For names of a few bytes on a hot path, where a call to memcmp or memcpy costs more than its
// work. Two words that overlap cover any size from one word to two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace footfall {

inline bool AreSameShort(std::string_view a, std::string_view b) {
  const std::size_t size = a.size();
  const auto same_ends = [&](std::size_t width) {
    return std::memcmp(a.data(), b.data(), width) == 0 &&
           std::memcmp(a.data() + size - width, b.data() + size - width, width) == 0;
  };
  if (size != b.size()) return false;
  if (size < 4 || size > 32) return a == b;
  if (size > 16) return same_ends(16);
  return size >= 8 ? same_ends(8) : same_ends(4);
}

// Returns the end of the copy.
inline char* CopyShort(std::string_view text, char* out) {
  const std::size_t size = text.size();
  const auto copy_ends = [&](std::size_t width) {
    std::memcpy(out, text.data(), width);
    std::memcpy(out + size - width, text.data() + size - width, width);
  };
  if (size < 4 || size > 16) {
    text.copy(out, size);
  } else {
    size >= 8 ? copy_ends(8) : copy_ends(4);
  }
  return out + size;
}

}  // namespace footfall
