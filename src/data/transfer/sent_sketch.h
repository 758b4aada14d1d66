// The two forms in which UV.SKETCH gives visitors, and UV.MERGE and UV.IMPORT take them.
//
// The plain form is Redis's bytes. For a series with an identity, the three bytes that Redis leaves
// unused hold 12 bits of a hash of the label, and above them 12 of the key's fingerprint. Each is 0
// for none.
//
// The full form is:
//
//   4                "FULL"
//   1 and that many  the identity's label
//   1 and that many  the fingerprint of its key
//                    a fine sketch, or at standard precision Redis's bytes
//   8                Redis's CRC-64 of all the above, little-endian
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "data/calendar/identity.h"
#include "sketch/fine/sketch.h"
#include "sketch/hll/sketch.h"
#include "sketch/rows/bytes.h"

namespace footfall::series {

struct SentSketch {
  // Accepts untrusted bytes in either form. It fails with kFailedPrecondition if their visitors
  // cannot become those of a series with that identity, unless it is null.
  static absl::StatusOr<SentSketch> Decode(std::string_view bytes,
                                           const calendar::Identity* target);

  std::string EncodePlain(const calendar::Identity& identity) const;
  std::string EncodeFull(const calendar::Identity& identity) const;

  hll::Sketch sketch;
  std::optional<fine::Sketch> fine;  // The same visitors, at high precision.
};

// Fails with kFailedPrecondition, and says why, unless `source` can become `target`.
absl::Status CheckIdentity(const calendar::Identity& source, const calendar::Identity& target);

// The two fields above. Taking them is false unless they are sound.
void AppendIdentity(std::string& out, const calendar::Identity& identity);
bool TakeIdentity(rows::Cursor& in, calendar::Identity& identity);

}  // namespace footfall::series
