#include "formats/rdb/encoder.h"

#include <lzf.h>

#include <climits>
#include <utility>

#include "base/numbers.h"
#include "formats/rdb/crc64.h"
#include "formats/rdb/format.h"

namespace footfall::rdb {
namespace {

// Small enough to be in the CPU's cache still when it is summed and sent.
constexpr std::size_t kFlushBytes = 256 << 10;

constexpr std::size_t kMinCompressedTextBytes = 21;
constexpr std::size_t kCompressionOverheadBytes = 6;  // At most: the prefix and a second length.
constexpr std::size_t kSampleBytes = 512;

}  // namespace

void Encoder::Bytes(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > kFlushBytes) Flush();
  if (bytes.size() > kFlushBytes) return Send(bytes);
  buffer_ += bytes;
}

void Encoder::LittleEndian(std::uint64_t value, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) Byte(static_cast<std::uint8_t>(value >> (8 * i)));
}

void Encoder::BigEndian(std::uint64_t value, std::size_t size) {
  while (size-- > 0) Byte(static_cast<std::uint8_t>(value >> (8 * size)));
}

void Encoder::Length(std::uint64_t length) {
  if (length < 1 << 6) return BigEndian(length, 1);
  if (length < 1 << 14) return BigEndian(kLength14 << 8 | length, 2);
  const bool wide = length > UINT32_MAX;
  Byte(wide ? kLength64 : kLength32);
  BigEndian(length, wide ? 8 : 4);
}

void Encoder::String(std::string_view text) {
  if (const auto number = ParseInteger(text); number && std::in_range<std::int32_t>(*number)) {
    Integer(static_cast<std::int32_t>(*number));
  } else if (const auto compressed = CompressIfWorthwhile(text)) {
    Byte(kCompressed);
    Length(compressed->size());
    Length(text.size());
    Bytes(*compressed);
  } else {
    Length(text.size());
    Bytes(text);
  }
  if (buffer_.size() > kFlushBytes) Flush();  // A run of integers never passes through Bytes.
}

void Encoder::Integer(std::int32_t value) {
  if (std::in_range<std::int8_t>(value)) {
    Byte(kInteger8);
    LittleEndian(value, 1);
  } else if (std::in_range<std::int16_t>(value)) {
    Byte(kInteger16);
    LittleEndian(value, 2);
  } else {
    Byte(kInteger32);
    LittleEndian(value, 4);
  }
}

// LZF is slowest on the data that it shrinks least, such as a well-filled sketch, where it would
// take most of the time of a save and of a load. So a long text must first show, on a sample, that
// it can be halved.
std::optional<std::string_view> Encoder::CompressIfWorthwhile(std::string_view text) {
  if (!compress_ || text.size() < kMinCompressedTextBytes || text.size() > UINT_MAX) return {};
  if (text.size() >= 2 * kSampleBytes &&
      !Compress(text.substr(text.size() / 2, kSampleBytes), kSampleBytes / 2)) {
    return {};
  }
  return Compress(text, text.size() - kCompressionOverheadBytes);
}

std::optional<std::string_view> Encoder::Compress(std::string_view text, std::size_t max_bytes) {
  if (compressed_.size() < max_bytes) compressed_.resize(max_bytes);
  const unsigned size = lzf_compress(text.data(), static_cast<unsigned>(text.size()),
                                     compressed_.data(), static_cast<unsigned>(max_bytes));
  if (size == 0) return {};
  return std::string_view(compressed_.data(), size);
}

void Encoder::Finish() {
  LittleEndian(Crc64(buffer_, sent_crc_), kChecksumBytes);
  Flush();
}

void Encoder::Flush() {
  Send(buffer_);
  buffer_.clear();
}

void Encoder::Send(std::string_view bytes) {
  if (!status_.ok() || bytes.empty()) return;
  sent_crc_ = Crc64(bytes, sent_crc_);
  status_ = sink_.Write(bytes);
}

}  // namespace footfall::rdb
