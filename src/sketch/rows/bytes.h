// The numbers and columns that rows are stored in. All are little-endian.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>

#include "sketch/hll/register.h"

namespace footfall::rows {

inline void AppendNumber(std::string& out, std::uint64_t number, std::size_t width) {
  out.append(reinterpret_cast<const char*>(&number), width);
}

// Numbers that each take as many bytes as the largest needs, after one byte with that width. It
// reads a word at a time, so eight bytes must follow it.
class Column {
 public:
  Column() = default;
  Column(const char* data, std::size_t width)
      : data_(data), width_(width), mask_(width == 8 ? ~0ULL : (1ULL << 8 * width) - 1) {}

  std::uint64_t operator[](std::size_t index) const {
    return hll::LoadWord(data_ + index * width_) & mask_;
  }

  template <typename Number>
  static void Append(std::string& out, std::span<const Number> numbers) {
    std::uint64_t all_bits = 0;
    for (const Number number : numbers) all_bits |= number;
    const std::size_t width = (std::bit_width(all_bits) + 7) / 8;
    out += static_cast<char>(width);
    std::size_t at = out.size();
    out.resize(at + numbers.size() * width + sizeof all_bits);
    for (const std::uint64_t number : numbers) {
      std::memcpy(&out[at], &number, sizeof number);
      at += width;
    }
    out.resize(at);
  }

 private:
  const char* data_ = nullptr;
  std::size_t width_ = 0;
  std::uint64_t mask_ = 0;
};

// Takes fields from the front of untrusted bytes. After a failure it gives empty ones.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

  std::string_view TakeBytes(std::uint64_t count) {
    ok_ &= count <= rest_.size();
    const std::string_view bytes(rest_.data(), ok_ ? count : 0);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  std::uint64_t TakeNumber(std::size_t width) {
    const std::string_view bytes = TakeBytes(width);
    if (!ok_) return 0;
    // Not by memcpy: with an odd width, reading the number back would wait for its stores.
    std::uint64_t number = 0;
#pragma GCC unroll 8
    for (std::size_t at = 0; at < width; ++at)
      number |= std::uint64_t{static_cast<std::uint8_t>(bytes[at])} << 8 * at;
    return number;
  }
  Column TakeColumn(std::size_t count) {
    const std::size_t width = TakeNumber(1);
    ok_ &= width <= 8;
    const char* data = TakeBytes(count * width).data();
    return {data, ok_ ? width : 0};
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace footfall::rows
