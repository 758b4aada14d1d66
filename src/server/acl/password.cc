#include "server/acl/password.h"

#include <array>
#include <span>
#include <vector>

#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include "base/check.h"

namespace footfall::acl {
namespace {

constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::size_t kHashBytes = SHA256_DIGEST_LENGTH;

std::string ToHex(std::span<const unsigned char> bytes) {
  std::string hex;
  for (const unsigned char byte : bytes) hex += {kHexDigits[byte >> 4], kHexDigits[byte & 15]};
  return hex;
}

}  // namespace

std::string HashPassword(std::string_view password) {
  std::array<unsigned char, kHashBytes> hash{};
  const auto* bytes = reinterpret_cast<const unsigned char*>(password.data());
  FOOTFALL_CHECK(SHA256(bytes, password.size(), hash.data()) != nullptr);
  return ToHex(hash);
}

bool IsPasswordHash(std::string_view text) {
  return text.size() == 2 * kHashBytes &&
         text.find_first_not_of(kHexDigits) == std::string_view::npos;
}

bool HashesEqual(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

absl::StatusOr<std::string> GeneratePassword(std::size_t digits) {
  std::vector<unsigned char> bytes((digits + 1) / 2);
  if (RAND_bytes(bytes.data(), static_cast<int>(bytes.size())) != 1) {
    return Error("the system has no secure random numbers to give");
  }
  return ToHex(bytes).substr(0, digits);
}

}  // namespace footfall::acl
