#pragma once

#include "base/status.h"
#include "data/keyspace/key.h"
#include "formats/resp/request_parser.h"

namespace footfall::replication {

// Runs a primary's commands on a replica. The caller takes the locks, because the replica's clients
// must not see half of a transaction.
class StreamReplayer {
 public:
  virtual ~StreamReplayer() = default;

  // Catches up with the settings and the clock.
  virtual void BeginBatch() = 0;

  // These fail with kUnimplemented for a command that Footfall lacks. RunLocked fails with
  // kNotFound for one that needs a key which is missing, if skip-unsupported-types may explain
  // that.
  virtual absl::StatusOr<keyspace::ShardSet> ShardsOf(resp::Arguments args) const = 0;
  virtual absl::Status RunLocked(resp::Arguments args) = 0;

  // Passes what has been run to the AOF. Call it before releasing the locks.
  virtual void Commit() = 0;
  // Whether skip-unsupported-types excuses that failure.
  virtual bool MayLeaveOut(const absl::Status& failure) const = 0;

  // The one that the stream has selected.
  virtual int database() const = 0;
  virtual void set_database(int database) = 0;
};

}  // namespace footfall::replication
