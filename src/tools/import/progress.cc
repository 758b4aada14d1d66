#include "tools/import/progress.h"

#include <algorithm>
#include <string>

#include <fmt/core.h>

namespace footfall::importer {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";

}  // namespace

Progress::~Progress() {
  if (terminal_ != nullptr) *terminal_ << kEraseLine << std::flush;
}

void Progress::Advance(std::size_t bytes) {
  constexpr std::uint64_t kBarWidth = 30;
  read_bytes_ += bytes;
  const auto now = std::chrono::steady_clock::now();
  if (terminal_ == nullptr || now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds(100);

  std::string line = kEraseLine;
  if (total_bytes_ > 0) {
    const std::uint64_t done = std::min(read_bytes_, *total_bytes_);  // A live log grows.
    line += fmt::format("[{:<{}}] {:3}%  ", std::string(done * kBarWidth / *total_bytes_, '#'),
                        kBarWidth, done * 100 / *total_bytes_);
  }
  *terminal_ << line + fmt::format("{} MB read", read_bytes_ / 1'000'000) << std::flush;
}

}  // namespace footfall::importer
