#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/io/stream.h"

namespace footfall::rdb {

// Reads the integers, lengths and strings of format.h from untrusted bytes.
//
// The first failure sticks: every later call returns zero or nothing, so a caller may read several
// fields and then ask ok() once. A loop on a count from the input must ask every time.
//
// A view lasts until the next call. Memory grows with the bytes that arrive, never with a length
// that is only declared.
class Decoder {
 public:
  explicit Decoder(io::Source& source) : source_(&source) {}
  explicit Decoder(std::string_view bytes) : window_(bytes) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  std::uint8_t Byte() { return static_cast<std::uint8_t>(LittleEndian(1)); }
  std::string_view Bytes(std::uint64_t size);
  std::uint64_t LittleEndian(std::size_t size);
  std::uint64_t Length() { return LengthAfter(Byte()); }
  std::string_view String(std::uint64_t max_bytes = UINT64_MAX);

  // These take no memory, however much they pass over.
  void Skip(std::uint64_t size);
  void SkipLengths(int count);
  void SkipString();
  void SkipAllButLast(std::size_t size);

  // The next `size` bytes, or fewer at the end of the input, without consuming them.
  std::string_view Peek(std::uint64_t size);
  // The same, and whatever else is in memory already.
  std::string_view PeekAtLeast(std::uint64_t size);
  bool AtEnd() { return Peek(1).empty(); }

  // The number and the CRC-64 of the bytes consumed so far.
  std::uint64_t offset() const { return window_offset_ + consumed_; }
  std::uint64_t Checksum() const;

  // Fails with kDataLoss, for a fault in the field that starts at the offset `where`.
  void Damaged(std::uint64_t where, std::string_view cause);

  bool ok() const { return status_.ok(); }
  const absl::Status& status() const { return status_; }

 private:
  std::size_t available() const { return window_.size() - consumed_; }
  bool Refill();
  std::uint64_t BigEndian(std::size_t size);
  std::uint64_t LengthAfter(std::uint8_t prefix);
  std::string_view Spell(std::int32_t number);
  std::string_view Decompress(std::uint64_t max_bytes);

  io::Source* source_ = nullptr;  // Null once the window holds all that is left.
  std::string buffer_;
  std::string_view window_;          // The part of the input that is in memory.
  std::size_t consumed_ = 0;         // How much of the window has been read.
  std::uint64_t window_offset_ = 0;  // The number of bytes before the window,
  std::uint64_t window_crc_ = 0;     // and their checksum.
  std::string expanded_;             // The last string that was not stored plainly.
  absl::Status status_;
};

}  // namespace footfall::rdb
