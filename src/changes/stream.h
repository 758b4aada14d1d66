// Every change to the data, in order, as ordinary Redis commands that repeat it.
//
// They are effects: deadlines are absolute, a key that expires or is evicted is a DEL, and what was
// atomic is a MULTI...EXEC block. So replaying them needs no clock, and gives the same data at any
// later time.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "resp/writer.h"

namespace footfall::changes {

// A number of bytes since the server started.
using Position = std::uint64_t;

// Commands that take effect together.
struct Record {
  std::string_view commands;  // With a SELECT wherever the database changes.
  bool needs_transaction;
  int first_database;
  int last_database;
};

// Holds the changes until they are taken. Thread-safe; its mutex is a leaf.
class Stream {
 public:
  bool enabled() const { return enabled_.load(std::memory_order_relaxed); }
  Position end() const { return end_; }
  // Of the changes that have not been taken.
  std::size_t allocated_bytes() const;

  // Call it before releasing the shard locks, so that each key's changes are in order.
  void Append(const Record& record);

  // Moves whole records to the end of `out`, as far as the cut if there is one, and returns the
  // position after them.
  Position Take(std::string& out);

  // Enables the stream, and marks the instant of a snapshot. What follows makes sense by itself,
  // and is held back until the cut is removed. Needs every shard lock.
  void Cut();
  void RemoveCut();
  // Also drops what came before it, and returns its position.
  Position SkipToCut();

  // Drops everything.
  void Disable();

 private:
  static constexpr int kNoDatabase = -1;

  std::size_t TakeableBytes() const;
  void Drop(std::size_t bytes);

  std::atomic<bool> enabled_ = false;
  alignas(64) mutable std::mutex mutex_;  // Apart from the flag, which every write reads.
  std::atomic<Position> end_ = 0;
  resp::Writer pending_;
  std::optional<Position> cut_;
  int database_ = kNoDatabase;
};

// Writes a SELECT.
void WriteSelect(resp::Writer& out, int database);

}  // namespace footfall::changes
