#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/stream.h"

namespace footfall::rdb {

// Writes the integers, lengths and strings of format.h through a buffer. After the sink's first
// failure nothing more reaches it, so one look at status() covers any number of calls.
class Encoder {
 public:
  Encoder(io::Sink& sink, bool compress) : sink_(sink), compress_(compress) {}

  void Byte(std::uint8_t byte) { buffer_ += static_cast<char>(byte); }
  void Bytes(std::string_view bytes);
  void LittleEndian(std::uint64_t value, std::size_t size);
  void Length(std::uint64_t length);
  void String(std::string_view text);

  // Appends the checksum of everything so far, and flushes.
  void Finish();

  const absl::Status& status() const { return status_; }

 private:
  void BigEndian(std::uint64_t value, std::size_t size);
  void Integer(std::int32_t value);
  std::optional<std::string_view> CompressIfWorthwhile(std::string_view text);
  std::optional<std::string_view> Compress(std::string_view text, std::size_t max_bytes);
  void Flush();
  void Send(std::string_view bytes);

  io::Sink& sink_;
  bool compress_;
  std::string buffer_;
  std::string compressed_;
  std::uint64_t sent_crc_ = 0;
  absl::Status status_;
};

}  // namespace footfall::rdb
