#include "server/dispatch/statistics.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace footfall::dispatch {
namespace {

constexpr std::size_t kReadingsAveraged = 16;

// Scripts can make up error codes, and each becomes a field's name in INFO.
constexpr std::size_t kMaxErrorCodes = 128;

bool IsPlausibleErrorCode(const std::string& code) {
  const auto plausible = [](char c) {
    return (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
  };
  return code.size() <= 32 && std::ranges::all_of(code, plausible);
}

std::uint64_t ReadResidentBytes() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

Statistics::Statistics(int thread_count, std::size_t command_count)
    : threads_(2 * static_cast<std::size_t>(thread_count)), resident_bytes_(ReadResidentBytes()) {
  for (ThreadCounters& thread : threads_)
    thread.commands = std::vector<CommandCounters>(command_count);
}

std::uint64_t Statistics::Total(Counter ThreadCounters::*counter) const {
  std::uint64_t total = 0;
  for (const ThreadCounters& thread : threads_) total += (thread.*counter).value();
  return total;
}

std::uint64_t Statistics::Total(int command_id, Counter CommandCounters::*counter) const {
  std::uint64_t total = 0;
  for (const ThreadCounters& thread : threads_)
    total += (thread.commands[command_id].*counter).value();
  return total;
}

std::uint64_t Statistics::TotalCalls() const {
  std::uint64_t total = 0;
  for (const ThreadCounters& thread : threads_) {
    for (const CommandCounters& command : thread.commands) total += command.calls.value();
  }
  return total;
}

[[gnu::noinline]] void Statistics::CountError(const std::string& code) {
  ++error_replies;
  const std::string& name = IsPlausibleErrorCode(code) ? code : "ERR";
  const std::lock_guard lock(errors_mutex_);
  if (errors_by_code_.size() < kMaxErrorCodes || errors_by_code_.contains(name)) {
    ++errors_by_code_[name];
  }
}

std::map<std::string, std::uint64_t> Statistics::errors_by_code() const {
  const std::lock_guard lock(errors_mutex_);
  return errors_by_code_;
}

void Statistics::Reset() {
  for (ThreadCounters& thread : threads_) {
    for (Counter* counter : {&thread.hits, &thread.misses, &thread.late_events,
                             &thread.future_events, &thread.input_bytes, &thread.output_bytes}) {
      counter->Reset();
    }
    for (auto& [calls, nanoseconds, rejected, failed] : thread.commands) {
      for (Counter* counter : {&calls, &nanoseconds, &rejected, &failed}) counter->Reset();
    }
  }
  for (auto* count : {&accepted_connections, &rejected_connections, &error_replies,
                      &input_limit_disconnections, &output_limit_disconnections}) {
    *count = 0;
  }
  const std::lock_guard lock(errors_mutex_);
  errors_by_code_.clear();
}

void Statistics::Sample(std::int64_t steady_ms) {
  resident_bytes_ = ReadResidentBytes();

  const std::uint64_t calls = TotalCalls();
  if (!readings_.empty() && calls < readings_.back().calls) readings_.clear();  // After a reset.
  readings_.push_back({steady_ms, calls});
  if (readings_.size() > kReadingsAveraged) readings_.pop_front();
  if (const std::int64_t span_ms = steady_ms - readings_.front().time_ms; span_ms > 0) {
    commands_per_second_ = (calls - readings_.front().calls) * 1000 / span_ms;
  }
}

}  // namespace footfall::dispatch
