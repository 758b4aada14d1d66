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

#include "data/changes/record.h"
#include "formats/resp/writer.h"

namespace footfall::changes {

// A number of bytes since the server started.
using Position = std::uint64_t;

// Gets the changes as they are made, for the replicas. Thread-safe.
class Tap {
 public:
  virtual ~Tap() = default;

  virtual void Append(const Record& record) = 0;
  // Whole commands that change no data, such as PUBLISH, and so are not for the log.
  virtual void Announce(std::string_view commands) = 0;
};

// Holds the changes until the log takes them. Thread-safe; its mutex is a leaf.
class Stream {
 public:
  // Whether the log or a tap wants changes.
  bool enabled() const {
    return logged_.load(std::memory_order_relaxed) || tap() != nullptr || move_tap() != nullptr;
  }
  Tap* tap() const { return tap_.load(std::memory_order_relaxed); }
  // Needs every shard lock. It may be null.
  void set_tap(Tap* tap) { tap_ = tap; }
  // The same for a move of slots. It gets no announcements.
  Tap* move_tap() const { return move_tap_.load(std::memory_order_relaxed); }
  void set_move_tap(Tap* tap) { move_tap_ = tap; }

  // Call it before releasing the shard locks, so that each key's changes are in order.
  void Append(const Record& record);

  // The rest is for the log.

  Position end() const { return end_; }
  // Of the changes that have not been taken.
  std::size_t allocated_bytes() const;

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
  std::size_t TakeableBytes() const;
  void Drop(std::size_t bytes);

  std::atomic<bool> logged_ = false;
  std::atomic<Tap*> tap_ = nullptr;
  std::atomic<Tap*> move_tap_ = nullptr;
  alignas(64) mutable std::mutex mutex_;  // Apart from those three, which every write reads.
  std::atomic<Position> end_ = 0;
  resp::Writer pending_;
  std::optional<Position> cut_;
  RecordWriter writer_;
};

}  // namespace footfall::changes
