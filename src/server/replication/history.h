// The stream that replicas follow, and its recent bytes: Redis's backlog.
//
// An id and an offset name a state of the data. A replica that presents them can go on from there.
// Promotion starts a new id, and the old one stays good up to that offset.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "base/random.h"
#include "formats/resp/buffer.h"

namespace footfall::replication {

// The number of bytes so far. On the wire, PSYNC and INFO's first bytes count from 1 instead.
using Offset = std::int64_t;

struct Mark {
  std::string id;
  Offset offset = 0;
  int database = 0;  // That the stream has selected there.
};

class History {
 public:
  // Whether the id follows the data. It does not until there is a replica, or a sync from a
  // primary.
  bool live() const { return live_; }
  const std::string& id() const { return id_; }
  const std::string& previous_id() const { return previous_id_; }  // Empty if there is none.
  Offset previous_end() const { return previous_end_; }
  Offset begin() const { return begin_; }
  Offset end() const { return end_; }
  std::size_t allocated_bytes() const { return chunks_.size() * kChunkBytes; }

  // Starts afresh, and is live.
  void Restart(std::string id, Offset offset);
  // Goes on under a new id.
  void Branch(std::string id);
  // For data that no longer matches it.
  void Abandon();

  void Append(std::string_view bytes);
  // It keeps up to a chunk more than is asked.
  void KeepFrom(Offset offset);

  bool CanContinue(std::string_view id, Offset offset) const;
  // Copies at most `most_bytes`, and returns the offset after them.
  Offset CopyTo(resp::Buffer& out, Offset from, std::size_t most_bytes) const;

 private:
  static constexpr std::size_t kChunkBytes = (std::size_t{16} << 10) - 1;  // And a terminator.

  bool live_ = false;
  std::string id_ = RandomId();
  std::string previous_id_;
  Offset previous_end_ = 0;
  Offset begin_ = 0;
  Offset end_ = 0;
  std::deque<std::string> chunks_;  // All but the last are full.
};

}  // namespace footfall::replication
