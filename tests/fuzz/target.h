#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/stream.h"

namespace footfall::fuzz {

struct Target {
  // Aborts if the input shows a fault.
  void (*check)(std::string_view input);

  std::vector<std::string> seeds;
  std::vector<std::string> dictionary;
  std::size_t max_input_bytes;
};

Target AofTarget();
Target ConfigTarget();
Target FineTarget();
Target ImportTarget();
Target RdbTarget();
Target ReplyTarget();
Target RespTarget();
Target RowsTarget();
Target SketchTarget();

// Consumes one byte, for a choice such as a limit. Past the end of the input it is 0.
inline std::uint8_t TakeByte(std::string_view& input) {
  if (input.empty()) return 0;
  const char byte = input.front();
  input.remove_prefix(1);
  return static_cast<std::uint8_t>(byte);
}

// The start of a seed: the bytes that TakeByte will give.
inline std::string Choices(const std::vector<std::uint8_t>& bytes) {
  return {bytes.begin(), bytes.end()};
}

// A copy with nothing after its last byte, so that the sanitizer sees any read past the end.
class ExactCopy {
 public:
  explicit ExactCopy(std::string_view bytes) : bytes_(bytes.begin(), bytes.end()) {}

  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  std::vector<char> bytes_;
};

class PiecemealSource final : public io::Source {
 public:
  PiecemealSource(std::string_view bytes, std::size_t piece_bytes)
      : whole_(bytes), piece_bytes_(piece_bytes) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    return whole_.Read(buffer.first(std::min(buffer.size(), piece_bytes_)));
  }

 private:
  io::StringSource whole_;
  std::size_t piece_bytes_;
};

}  // namespace footfall::fuzz
