#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <vector>

namespace footfall::commands {

// Written by one thread and read by any, so counting needs no locked instruction.
class Counter {
 public:
  void Add(std::uint64_t amount = 1) { value_.store(value() + amount, std::memory_order_relaxed); }
  std::uint64_t value() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> value_ = 0;
};

struct alignas(64) ThreadCounters {
  Counter commands;
  Counter hits;
  Counter misses;
  Counter input_bytes;
  Counter output_bytes;
};

// The figures behind INFO. Thread-safe, except where noted.
class Statistics {
 public:
  explicit Statistics(int thread_count) : threads_(thread_count) {}

  int thread_count() const { return static_cast<int>(threads_.size()); }
  ThreadCounters& thread(int index) { return threads_[index]; }
  std::uint64_t Total(Counter ThreadCounters::*counter) const;

  // Refreshes the figures that are measured rather than counted. For one thread, several times a
  // second.
  void Sample(std::int64_t now_ms);
  std::uint64_t commands_per_second() const { return commands_per_second_; }
  std::uint64_t resident_bytes() const { return resident_bytes_; }

  std::atomic<std::uint64_t> connected_clients = 0;
  std::atomic<std::uint64_t> accepted_connections = 0;
  std::atomic<std::uint64_t> rejected_connections = 0;

 private:
  struct Reading {
    std::int64_t time_ms;
    std::uint64_t commands;
  };

  std::vector<ThreadCounters> threads_;
  std::deque<Reading> readings_;
  std::atomic<std::uint64_t> commands_per_second_ = 0;
  std::atomic<std::uint64_t> resident_bytes_ = 0;
};

}  // namespace footfall::commands
