#pragma once

#include "base/status.h"
#include "data/changes/journal.h"
#include "data/keyspace/keyspace.h"
#include "server/cluster/topology.h"

namespace footfall::cluster {

// Keeps three things in step: the group's record in its reserved key, the topology, and the
// keyspace's foreign slots. Every function needs every shard lock. Those that take a journal are
// for a primary whose writes are not paused by others, and log what they change.
class Membership {
 public:
  Membership(keyspace::Keyspace& keyspace, Topology& topology)
      : keyspace_(keyspace), topology_(topology) {}

  GroupRecord record() const { return *topology_.layout()->record; }

  // Call it once data has been loaded, or a replay has changed the key. Outside a cluster it does
  // nothing.
  absl::Status Load() const;

  void Store(GroupRecord record, changes::Journal& journal) const;

  // Takes what is newer in another node's map.
  absl::Status Merge(const SlotMap& other, changes::Journal& journal) const;

  // Call it after a client's flush, which has taken the key along with any that were coming in.
  void RestoreAfterFlush(changes::Journal& journal) const;

  // Those that a staged full sync knows other groups to have, by a map that is not behind this one.
  SlotSet SlotsMovedByStaged() const;

  // These touch only the key, for a server that is about to join.
  absl::StatusOr<GroupRecord> ReadKey() const;
  void WriteKey(const GroupRecord& record, changes::Journal& journal) const;

 private:
  void Apply(GroupRecord record) const;

  keyspace::Keyspace& keyspace_;
  Topology& topology_;
};

}  // namespace footfall::cluster
