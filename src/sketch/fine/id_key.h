#pragma once

#include <array>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "sketch/fine/token.h"

namespace footfall::fine {

// A secret that turns ids into pseudonyms. Without it, nobody can work out what a known id does to
// a sketch.
class IdKey {
 public:
  // The text is untrusted: 32 to 1,024 hex digits, with any white space. No error shows it.
  static absl::StatusOr<IdKey> Parse(std::string_view text);

  // 16 hex digits, which tell keys apart and give nothing away.
  const std::string& fingerprint() const { return fingerprint_; }

  // SipHash-2-4 of the id. It is counted in the id's place.
  using Pseudonym = std::array<char, 16>;
  Pseudonym PseudonymOf(std::string_view id) const;

 private:
  IdKey() = default;

  std::array<unsigned char, 16> secret_{};
  std::string fingerprint_;
};

// What is counted of one id.
struct HashedId {
  hll::Register raised;
  Token token = 0;  // Only at high precision.
};

// `key` may be null.
inline HashedId HashId(std::string_view id, const IdKey* key, bool has_high_precision) {
  IdKey::Pseudonym pseudonym;
  if (key != nullptr) {
    pseudonym = key->PseudonymOf(id);
    id = {pseudonym.data(), pseudonym.size()};
  }
  if (!has_high_precision) return {hll::Hash(id)};
  const Token token = TokenOf(id);
  return {Fold(token), token};
}

}  // namespace footfall::fine
