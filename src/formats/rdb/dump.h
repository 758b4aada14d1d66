// The payloads of DUMP and RESTORE: a type byte and a value as in an RDB file, then the RDB version
// in 2 bytes and the CRC-64 of all that in 8, both little-endian.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::rdb {

std::string EncodeDump(std::string_view value, bool compress);

// Accepts untrusted bytes, of any version. Fails with kFailedPrecondition if the checksum is wrong,
// with kUnimplemented if they are of another type or an unknown one, and with another code unless
// they hold a string of at most `max_value_bytes`.
absl::StatusOr<std::string> DecodeDump(std::string_view payload, std::size_t max_value_bytes);

// Whether the payload says that it is of a type which is known not to be a string.
bool IsDumpOfOtherType(std::string_view payload);

}  // namespace footfall::rdb
