#include "formats/aof/frame.h"

#include <algorithm>
#include <charconv>

#include "base/check.h"
#include "formats/aof/crc32c.h"

namespace footfall::aof {
namespace {

using HeaderLine = std::array<char, kFrameHeaderBytes>;

constexpr std::string_view kHeaderPattern = "#FF1 xxxxxxxxxx xxxxxxxx xxxxxxxx\r\n";
static_assert(kHeaderPattern.size() == kFrameHeaderBytes);

constexpr std::string_view kPrefixOfAnyVersion = "#FF";
constexpr std::string_view kHexDigits = "0123456789abcdef";

struct HexField {
  void Write(std::uint64_t value, HeaderLine& line) const {
    for (std::size_t i = digits; i-- > 0; value >>= 4) line[offset + i] = kHexDigits[value & 15];
    FOOTFALL_CHECK(value == 0);
  }

  std::uint64_t Read(std::string_view line) const {
    std::uint64_t value = 0;
    std::from_chars(&line[offset], &line[offset + digits], value, 16);
    return value;
  }

  std::size_t offset;
  std::size_t digits;
};

constexpr HexField kLengthField{5, 10};
constexpr HexField kPayloadCrcField{16, 8};
constexpr HexField kLineCrcField{25, 8};

HeaderLine PrintHeader(Frame frame) {
  HeaderLine line;
  std::ranges::copy(kHeaderPattern, line.begin());
  kLengthField.Write(frame.payload_bytes, line);
  kPayloadCrcField.Write(frame.payload_crc, line);
  kLineCrcField.Write(Crc32c({line.data(), kLineCrcField.offset}), line);
  return line;
}

}  // namespace

HeaderLine FrameHeader(std::string_view payload) {
  return PrintHeader({payload.size(), Crc32c(payload)});
}

std::string_view OpeningFrame() {
  static const HeaderLine line = FrameHeader("");
  return {line.data(), line.size()};
}

std::optional<Frame> ParseFrameHeader(std::string_view text) {
  if (text.size() < kFrameHeaderBytes) return {};
  const Frame frame{kLengthField.Read(text),
                    static_cast<std::uint32_t>(kPayloadCrcField.Read(text))};
  const HeaderLine expected = PrintHeader(frame);
  if (!text.starts_with({expected.data(), expected.size()})) return {};
  return frame;
}

bool ResemblesFrameHeader(std::string_view text) {
  // One changed byte can spoil the prefix or the length, but not both.
  return text.starts_with(kPrefixOfAnyVersion) ||
         (text.starts_with('#') &&
          text.substr(0, kFrameHeaderBytes).find('\n') == kFrameHeaderBytes - 1);
}

std::size_t WellFormedHeaderBytes(std::string_view text) {
  const auto fits = [](char byte, char pattern) {
    return pattern == 'x' ? kHexDigits.find(byte) != std::string_view::npos : byte == pattern;
  };
  return std::ranges::mismatch(text, kHeaderPattern, fits).in1 - text.begin();
}

}  // namespace footfall::aof
