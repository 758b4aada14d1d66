#include "base/sha1.h"

#include <openssl/sha.h>

#include "base/check.h"

namespace footfall {

std::string Sha1Hex(std::string_view bytes) {
  unsigned char digest[SHA_DIGEST_LENGTH];
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  FOOTFALL_CHECK(SHA1(data, bytes.size(), digest) != nullptr);

  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string hex;
  hex.reserve(kSha1HexSize);
  for (const unsigned char byte : digest) hex += {kDigits[byte >> 4], kDigits[byte & 15]};
  return hex;
}

}  // namespace footfall
