#include "formats/rdb/decoder.h"

#include <lzf.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <span>

#include "formats/rdb/crc64.h"
#include "formats/rdb/format.h"

namespace footfall::rdb {
namespace {

constexpr std::size_t kMinBufferBytes = 256 << 10;

// LZF's densest code is three bytes that repeat 264.
constexpr std::uint64_t kMaxLzfExpansion = 88;

}  // namespace

// Drops what has been consumed and reads once. Returns false if no more will come.
bool Decoder::Refill() {
  if (source_ == nullptr) return false;

  const std::size_t kept = available();
  if (consumed_ > 0) {
    window_crc_ = Checksum();
    window_offset_ = offset();
    std::memmove(buffer_.data(), buffer_.data() + consumed_, kept);
    consumed_ = 0;
  }
  if (kept == buffer_.size()) buffer_.resize(std::max(kMinBufferBytes, 2 * kept));

  const absl::StatusOr<std::size_t> count = source_->Read(std::span(buffer_).subspan(kept));
  status_.Update(count.status());
  window_ = {buffer_.data(), kept + count.value_or(0)};
  if (available() == kept) source_ = nullptr;
  return source_ != nullptr;
}

std::string_view Decoder::PeekAtLeast(std::uint64_t size) {
  while (ok() && available() < size && Refill()) {
  }
  return ok() ? window_.substr(consumed_) : std::string_view();
}

std::string_view Decoder::Peek(std::uint64_t size) { return PeekAtLeast(size).substr(0, size); }

std::string_view Decoder::Bytes(std::uint64_t size) {
  const std::string_view bytes = Peek(size);
  if (bytes.size() < size) {
    if (ok()) {
      status_ = absl::DataLossError(
          fmt::format("cut short or damaged: it ends at offset {}, in a field from offset {}",
                      offset() + bytes.size(), offset()));
    }
    return {};
  }
  consumed_ += size;
  return bytes;
}

std::uint64_t Decoder::LittleEndian(std::size_t size) {
  std::uint64_t value = 0;
  for (int shift = 0; const char byte : Bytes(size)) {
    value |= std::uint64_t{static_cast<std::uint8_t>(byte)} << shift;
    shift += 8;
  }
  return value;
}

std::uint64_t Decoder::BigEndian(std::size_t size) {
  std::uint64_t value = 0;
  for (const char byte : Bytes(size)) value = value << 8 | static_cast<std::uint8_t>(byte);
  return value;
}

std::uint64_t Decoder::LengthAfter(std::uint8_t prefix) {
  if (prefix < kLength14) return prefix;
  if (prefix < kLength32) return (prefix - kLength14) << 8 | Byte();
  if (prefix == kLength32) return BigEndian(4);
  if (prefix == kLength64) return BigEndian(8);
  Damaged(offset() - 1, fmt::format("no length starts with the byte {:#04x}", prefix));
  return 0;
}

std::string_view Decoder::String(std::uint64_t max_bytes) {
  const std::uint64_t start = offset();
  std::string_view text;
  switch (const std::uint8_t prefix = Byte()) {
    case kInteger8:
      text = Spell(static_cast<std::int8_t>(LittleEndian(1)));
      break;
    case kInteger16:
      text = Spell(static_cast<std::int16_t>(LittleEndian(2)));
      break;
    case kInteger32:
      text = Spell(static_cast<std::int32_t>(LittleEndian(4)));
      break;
    case kCompressed:
      text = Decompress(max_bytes);
      break;
    default:
      text = Bytes(LengthAfter(prefix));
  }
  if (text.size() > max_bytes) Damaged(start, "a string is too long");
  return ok() ? text : std::string_view();
}

std::string_view Decoder::Spell(std::int32_t number) {
  expanded_ = std::to_string(number);
  return expanded_;
}

std::string_view Decoder::Decompress(std::uint64_t max_bytes) {
  const std::uint64_t start = offset() - 1;
  const std::uint64_t compressed_size = Length();
  const std::uint64_t size = Length();
  if (size == 0 || std::max(size, compressed_size) > UINT_MAX ||
      size > std::min(max_bytes, compressed_size * kMaxLzfExpansion)) {
    Damaged(start, fmt::format("a compressed string claims to expand from {} to {} bytes",
                               compressed_size, size));
  }
  const std::string_view compressed = Bytes(compressed_size);
  if (!ok()) return {};

  expanded_.resize(size);
  if (lzf_decompress(compressed.data(), static_cast<unsigned>(compressed_size), expanded_.data(),
                     static_cast<unsigned>(size)) != size) {
    Damaged(start, "a compressed string does not expand to its declared length");
  }
  return expanded_;
}

void Decoder::Skip(std::uint64_t size) {
  while (ok() && size > 0) size -= Bytes(std::min(size, std::uint64_t{kMinBufferBytes})).size();
}

void Decoder::SkipLengths(int count) {
  for (int i = 0; i < count; ++i) Length();
}

void Decoder::SkipString() {
  switch (const std::uint8_t prefix = Byte()) {
    case kInteger8:
      return Skip(1);
    case kInteger16:
      return Skip(2);
    case kInteger32:
      return Skip(4);
    case kCompressed: {
      const std::uint64_t compressed_size = Length();
      SkipLengths(1);
      return Skip(compressed_size);
    }
    default:
      return Skip(LengthAfter(prefix));
  }
}

void Decoder::SkipAllButLast(std::size_t size) {
  while (Peek(size + 1).size() > size) consumed_ = window_.size() - size;
}

std::uint64_t Decoder::Checksum() const { return Crc64(window_.substr(0, consumed_), window_crc_); }

void Decoder::Damaged(std::uint64_t where, std::string_view cause) {
  if (ok()) status_ = absl::DataLossError(fmt::format("damaged at offset {}: {}", where, cause));
}

}  // namespace footfall::rdb
