#include "formats/rdb/dump.h"

#include <cstdint>
#include <utility>

#include "base/io/stream.h"
#include "formats/rdb/crc64.h"
#include "formats/rdb/decoder.h"
#include "formats/rdb/encoder.h"
#include "formats/rdb/format.h"
#include "formats/rdb/header.h"
#include "formats/rdb/other_types.h"

namespace footfall::rdb {
namespace {

constexpr std::size_t kVersionBytes = 2;
constexpr std::size_t kFooterBytes = kVersionBytes + kChecksumBytes;

// Only the number tells whose it is. The payload must have a footer.
Version VersionOfDump(std::string_view payload) {
  Decoder footer(payload.substr(payload.size() - kFooterBytes));
  const auto number = static_cast<int>(footer.LittleEndian(kVersionBytes));
  return {number, /*is_valkey=*/number >= kFirstValkeyVersion};
}

bool HasValidFooter(std::string_view payload) {
  if (payload.size() < kFooterBytes) return false;
  Decoder footer(payload.substr(payload.size() - kChecksumBytes));
  const std::uint64_t checksum = footer.LittleEndian(kChecksumBytes);
  return checksum == kNoChecksum ||
         checksum == Crc64(payload.substr(0, payload.size() - kChecksumBytes));
}

}  // namespace

std::string EncodeDump(std::string_view value, bool compress) {
  io::StringSink sink;
  Encoder out(sink, compress);
  out.Byte(kStringType);
  out.String(value);
  out.LittleEndian(kWrittenVersion, kVersionBytes);
  out.Finish();
  return std::move(sink).bytes();
}

absl::StatusOr<std::string> DecodeDump(std::string_view payload, std::size_t max_value_bytes) {
  if (!HasValidFooter(payload)) {
    return absl::FailedPreconditionError("the payload's checksum is wrong");
  }
  Decoder in(payload.substr(0, payload.size() - kFooterBytes));
  if (const std::uint8_t code = in.Byte(); code != kStringType) {
    const Version version = VersionOfDump(payload);
    const OtherType* type = FindOtherType(code, version);
    return absl::UnimplementedError(fmt::format(
        "the payload is not a string, but of type {} of {}",
        type != nullptr ? std::string{type->name} : std::to_string(code), NameOf(version)));
  }
  const std::string_view value = in.String(max_value_bytes);
  FOOTFALL_RETURN_IF_ERROR(in.status());
  return std::string(value);
}

bool IsDumpOfOtherType(std::string_view payload) {
  if (payload.size() <= kFooterBytes) return false;
  const OtherType* type = FindOtherType(Decoder(payload).Byte(), VersionOfDump(payload));
  return type != nullptr && type->has_key;  // A string may follow an item that has none.
}

}  // namespace footfall::rdb
