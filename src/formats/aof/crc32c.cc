#include "formats/aof/crc32c.h"

#include <isa-l/crc.h>

namespace footfall::aof {

std::uint32_t Crc32c(std::string_view bytes, std::uint32_t crc) {
  // ISA-L takes an int for the length, lacks a const, and leaves both inversions to its caller.
  constexpr std::size_t kMaxStepBytes = 1 << 20;
  crc = ~crc;
  while (!bytes.empty()) {
    const std::string_view step = bytes.substr(0, kMaxStepBytes);
    crc = crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(step.data())),
                      static_cast<int>(step.size()), crc);
    bytes.remove_prefix(step.size());
  }
  return ~crc;
}

}  // namespace footfall::aof
