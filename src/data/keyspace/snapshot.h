// The keyspace as it was at one instant, read while it goes on changing, without fork.
//
// Beginning only raises each partition's epoch. A reader then copies out, a batch at a time, the
// entries of older epochs, and the gate sets aside any such entry that is about to change. The
// extra memory is thus what changes before the reader comes by.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "data/keyspace/keyspace.h"
#include "data/keyspace/partition.h"
#include "data/keyspace/shard_lock.h"

namespace footfall::keyspace {

// At most one may exist at a time.
class Snapshot {
 public:
  struct Batch {
    int database;
    std::vector<SavedKey> keys;  // May be empty, and may have expired.
  };

  // Needs every lock. Everything else takes its own, so none may be held.
  explicit Snapshot(Keyspace& keyspace);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  // At the instant.
  const Counters& counters() const { return counters_; }

  // Empty once every key has been given, each exactly once.
  std::optional<Batch> Next();

 private:
  struct Part {
    int shard;
    int database;
    std::shared_ptr<Partition> partition;
  };

  Keyspace& keyspace_;
  const Counters counters_;
  std::deque<Part> unfinished_;
};

}  // namespace footfall::keyspace
