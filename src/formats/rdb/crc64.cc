#include "formats/rdb/crc64.h"

#include <isa-l/crc64.h>

namespace footfall::rdb {

std::uint64_t Crc64(std::string_view bytes, std::uint64_t crc) {
  // ISA-L inverts the value on the way in and on the way out.
  return ~crc64_jones_refl(~crc, reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

}  // namespace footfall::rdb
