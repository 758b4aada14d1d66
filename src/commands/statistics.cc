#include "commands/statistics.h"

#include <unistd.h>

#include <fstream>

namespace footfall::commands {
namespace {

constexpr std::size_t kReadingsAveraged = 16;

std::uint64_t ReadResidentBytes() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

std::uint64_t Statistics::Total(Counter ThreadCounters::*counter) const {
  std::uint64_t total = 0;
  for (const ThreadCounters& counters : threads_) total += (counters.*counter).value();
  return total;
}

void Statistics::Sample(std::int64_t now_ms) {
  resident_bytes_ = ReadResidentBytes();

  readings_.push_back({now_ms, Total(&ThreadCounters::commands)});
  if (readings_.size() > kReadingsAveraged) readings_.pop_front();
  if (const std::int64_t span_ms = now_ms - readings_.front().time_ms; span_ms > 0) {
    commands_per_second_ =
        (readings_.back().commands - readings_.front().commands) * 1000 / span_ms;
  }
}

}  // namespace footfall::commands
