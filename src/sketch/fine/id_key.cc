#include "sketch/fine/id_key.h"

#include <sodium.h>

#include <algorithm>
#include <cstddef>
#include <span>

#include <fmt/format.h>

#include "base/status.h"

namespace footfall::fine {
namespace {

constexpr std::size_t kFewestKeyBytes = 16;
constexpr std::size_t kMostKeyBytes = 512;
constexpr std::size_t kFingerprintBytes = 8;

}  // namespace

absl::StatusOr<IdKey> IdKey::Parse(std::string_view text) {
  if (sodium_init() < 0) return Error("libsodium cannot start");
  std::array<unsigned char, kMostKeyBytes> bytes{};
  std::size_t size = 0;
  if (text.empty() ||
      sodium_hex2bin(bytes.data(), bytes.size(), text.data(), text.size(), " \t\r\n", &size,
                     nullptr) != 0 ||
      size < kFewestKeyBytes) {
    return Error("expected only {} to {} hex digits, in pairs, as from openssl rand -hex 32",
                 2 * kFewestKeyBytes, 2 * kMostKeyBytes);
  }

  // The secret and the fingerprint are different parts of one BLAKE2b hash.
  std::array<unsigned char, 32> hash{};
  crypto_generichash_blake2b(hash.data(), hash.size(), bytes.data(), size, nullptr, 0);
  IdKey key;
  std::copy_n(hash.begin(), key.secret_.size(), key.secret_.begin());
  key.fingerprint_ = fmt::format("{:02x}", fmt::join(std::span(hash).last(kFingerprintBytes), ""));
  return key;
}

IdKey::Pseudonym IdKey::PseudonymOf(std::string_view id) const {
  static_assert(sizeof(Pseudonym) == crypto_shorthash_siphashx24_BYTES &&
                sizeof secret_ == crypto_shorthash_siphashx24_KEYBYTES);
  Pseudonym pseudonym{};
  crypto_shorthash_siphashx24(reinterpret_cast<unsigned char*>(pseudonym.data()),
                              reinterpret_cast<const unsigned char*>(id.data()), id.size(),
                              secret_.data());
  return pseudonym;
}

}  // namespace footfall::fine
