#pragma once

#include <array>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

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

}  // namespace footfall::fine
