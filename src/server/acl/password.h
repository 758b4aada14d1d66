// Passwords are kept only as hashes: SHA-256 in 64 lower-case hex digits, as in Redis's ACL files.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::acl {

std::string HashPassword(std::string_view password);
bool IsPasswordHash(std::string_view text);

// Takes the same time wherever the hashes differ.
bool HashesEqual(std::string_view a, std::string_view b);

// Hex digits from a cryptographic generator.
absl::StatusOr<std::string> GeneratePassword(std::size_t digits);

}  // namespace footfall::acl
