#include "formats/rdb/header.h"

#include "base/text.h"

namespace footfall::rdb {
namespace {

constexpr std::string_view kRedisMagic = "REDIS";
constexpr std::string_view kValkeyMagic = "VALKEY";

constexpr std::string_view kAppendOnlyFile = "it looks like an append-only file, not a snapshot";
constexpr std::string_view kReencoded = "it seems to have been re-encoded as text; copy it again";
constexpr std::string_view kNewlines = "its newlines seem to have been converted; copy it again";

struct Telltale {
  std::size_t max_offset;
  std::string_view bytes;
  std::string_view mistake;
};

constexpr Telltale kTelltales[] = {
    {0, "\x1f\x8b", "it looks compressed with gzip; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "it looks compressed with zstd; unpack it first"},
    {0, "\xfd\x37zXZ", "it looks compressed with xz; unpack it first"},
    {0, "BZh", "it looks compressed with bzip2; unpack it first"},
    {0, "PK\x03\x04", "it looks like a zip archive; unpack it first"},
    {0, "*", kAppendOnlyFile},
    {0, "#TS:", kAppendOnlyFile},
    {0, "file ", "it looks like the manifest of an append-only file, not a snapshot"},
    // Byte order marks.
    {0, "\xef\xbb\xbf", kReencoded},
    {0, "\xff\xfe", kReencoded},
    {0, "\xfe\xff", kReencoded},
    // The first opcode, kAux, replaced as invalid UTF-8 or converted from Latin-1.
    {kHeaderBytes, "\xef\xbf\xbd", kReencoded},
    {kHeaderBytes, "\xc3\xba", kReencoded},
    // Files open with an aux field whose name, such as "redis-bits", has the length 10: a newline.
    {kTelltaleBytes, "\xfa\r\n", kNewlines},
    {kTelltaleBytes, "\xfa\rredis-bits", kNewlines},
};

std::optional<int> VersionAfter(std::string_view magic, std::string_view header) {
  if (!header.starts_with(magic)) return {};
  int version = 0;
  for (const char digit : header.substr(magic.size())) {
    if (digit < '0' || digit > '9') return {};
    version = version * 10 + (digit - '0');
  }
  return version;
}

}  // namespace

absl::StatusOr<Version> ParseHeader(std::string_view header) {
  if (header.size() < kHeaderBytes) {
    return absl::DataLossError(
        header.empty()
            ? "cut short: it is empty"
            : fmt::format("cut short: it ends at offset {}, in the header", header.size()));
  }
  const std::optional<int> redis = VersionAfter(kRedisMagic, header);
  const std::optional<int> valkey = VersionAfter(kValkeyMagic, header);
  if (redis && *redis >= 1) return Version{*redis};
  if (valkey && *valkey >= kFirstValkeyVersion) return Version{*valkey, /*is_valkey=*/true};
  if (!redis && !valkey) {
    return absl::DataLossError(fmt::format("not an RDB file: it starts with {}", Quoted(header)));
  }
  return absl::UnimplementedError(
      fmt::format("unknown RDB version {}: Redis's begin at 1, and Valkey's at {}", Quoted(header),
                  kFirstValkeyVersion));
}

std::string NameOf(Version version) {
  return fmt::format("{}'s RDB version {}", version.is_valkey ? "Valkey" : "Redis", version.number);
}

std::optional<std::string_view> GuessMistake(std::string_view start) {
  for (const Telltale& telltale : kTelltales) {
    if (start.find(telltale.bytes) <= telltale.max_offset) return telltale.mistake;
  }
  return {};
}

}  // namespace footfall::rdb
