#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "base/memory_account.h"

namespace footfall::dispatch {

// Added to by one thread, and read or reset by any, so counting needs no locked instruction.
class Counter {
 public:
  void Add(std::uint64_t amount = 1) {
    total_.store(total_.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
  }
  std::uint64_t value() const {
    const std::uint64_t at_reset = at_reset_.load(std::memory_order_acquire);
    return total_.load(std::memory_order_relaxed) - at_reset;
  }
  void Reset() { at_reset_ = total_.load(); }

 private:
  std::atomic<std::uint64_t> total_ = 0;
  std::atomic<std::uint64_t> at_reset_ = 0;
};

struct CommandCounters {
  Counter calls;
  Counter nanoseconds;
  Counter rejected;  // Before running.
  Counter failed;
};

struct alignas(64) ThreadCounters {
  Counter hits;
  Counter misses;
  Counter late_events;
  Counter future_events;
  Counter input_bytes;
  Counter output_bytes;
  std::atomic<std::size_t> lua_bytes = 0;  // After the latest script.
  std::vector<CommandCounters> commands;   // By id.
};

// The figures behind INFO. Thread-safe, except where noted.
class Statistics {
 public:
  Statistics(int thread_count, std::size_t command_count);

  // There are as many threads for background reads as there are event loops.
  int thread_count() const { return static_cast<int>(threads_.size() / 2); }
  ThreadCounters& thread(int index) { return threads_[index]; }
  ThreadCounters& background_thread(int index) { return threads_[thread_count() + index]; }

  std::uint64_t Total(Counter ThreadCounters::*counter) const;
  std::uint64_t Total(int command_id, Counter CommandCounters::*counter) const;
  std::uint64_t TotalCalls() const;

  // `code` is an error's first word.
  void CountError(const std::string& code);
  std::map<std::string, std::uint64_t> errors_by_code() const;

  // Sets the counts back to zero.
  void Reset();

  // Refreshes the figures that are measured rather than counted. For one thread, several times a
  // second.
  void Sample(std::int64_t steady_ms);
  std::uint64_t commands_per_second() const { return commands_per_second_; }
  std::uint64_t resident_bytes() const { return resident_bytes_; }

  MemoryAccount client_buffers;
  std::atomic<std::uint64_t> connected_clients = 0;
  std::atomic<std::uint64_t> accepted_connections = 0;
  std::atomic<std::uint64_t> rejected_connections = 0;
  std::atomic<std::uint64_t> error_replies = 0;
  std::atomic<std::uint64_t> input_limit_disconnections = 0;
  std::atomic<std::uint64_t> output_limit_disconnections = 0;

 private:
  struct Reading {
    std::int64_t time_ms;
    std::uint64_t calls;
  };

  std::vector<ThreadCounters> threads_;
  mutable std::mutex errors_mutex_;
  std::map<std::string, std::uint64_t> errors_by_code_;
  std::deque<Reading> readings_;
  std::atomic<std::uint64_t> commands_per_second_ = 0;
  std::atomic<std::uint64_t> resident_bytes_;
};

}  // namespace footfall::dispatch
