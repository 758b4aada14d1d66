#include "formats/rdb/dump.h"

#include <cstdint>
#include <utility>

#include "base/io/stream.h"
#include "formats/rdb/crc64.h"
#include "formats/rdb/decoder.h"
#include "formats/rdb/encoder.h"
#include "formats/rdb/format.h"

namespace footfall::rdb {
namespace {

constexpr std::size_t kVersionBytes = 2;
constexpr std::size_t kFooterBytes = kVersionBytes + kChecksumBytes;

bool HasValidFooter(std::string_view payload) {
  if (payload.size() < kFooterBytes) return false;
  Decoder footer(payload.substr(payload.size() - kFooterBytes));
  const std::uint64_t version = footer.LittleEndian(kVersionBytes);
  const std::uint64_t checksum = footer.LittleEndian(kChecksumBytes);
  if (version > kNewestRedisVersion && version != kValkeyVersion) return false;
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
    return absl::FailedPreconditionError("the payload's version or checksum is wrong");
  }
  Decoder in(payload.substr(0, payload.size() - kFooterBytes));
  if (in.Byte() != kStringType) return absl::UnimplementedError("the payload is not a string");
  const std::string_view value = in.String(max_value_bytes);
  FOOTFALL_RETURN_IF_ERROR(in.status());
  return std::string(value);
}

}  // namespace footfall::rdb
