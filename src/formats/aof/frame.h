// A frame gives checksums to a run of whole commands and whole MULTI..EXEC blocks, its payload.
// The header is an annotation line, which Redis and Valkey skip. Numbers are in lower-case hex.
//
//   offset  size  field
//        0     5  "#FF1 "
//        5    11  the payload's length, and a space
//       16     9  the payload's CRC-32C, and a space
//       25     8  the CRC-32C of the 25 bytes above, or a changed length could pass for a cut
//       33     2  "\r\n"
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace footfall::aof {

inline constexpr std::size_t kFrameHeaderBytes = 35;

std::array<char, kFrameHeaderBytes> FrameHeader(std::string_view payload);

// A frame with no payload. It opens each new file, so that one which has been emptied shows it.
std::string_view OpeningFrame();

struct Frame {
  std::uint64_t payload_bytes;
  std::uint32_t payload_crc;
};

// Empty unless `text` starts with a whole, sound header.
std::optional<Frame> ParseFrameHeader(std::string_view text);

// Whether `text` starts with a header of any version, even one that is cut or has a changed byte.
bool ResemblesFrameHeader(std::string_view text);

// How many of the first bytes of `text` are of the kind that a header has in their place.
std::size_t WellFormedHeaderBytes(std::string_view text);

}  // namespace footfall::aof
