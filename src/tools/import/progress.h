#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ostream>

namespace footfall::importer {

// A line on a terminal that is redrawn as bytes are read, and erased with this object.
class Progress {
 public:
  // With no `terminal` it draws nothing, and with no total it draws no bar.
  Progress(std::ostream* terminal, std::optional<std::uint64_t> total_bytes)
      : terminal_(terminal), total_bytes_(total_bytes) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void Advance(std::size_t bytes);

 private:
  std::ostream* terminal_;
  std::optional<std::uint64_t> total_bytes_;
  std::uint64_t read_bytes_ = 0;
  std::chrono::steady_clock::time_point next_drawing_;
};

}  // namespace footfall::importer
