#pragma once

#include <cstdint>

#include "data/keyspace/keyspace.h"

namespace footfall::replication {

// Compares a sample of the keys with a full sync that has been staged. A key is lost if the sync
// lacks it, or has a sketch or counter of less than half its count, as a primary that came back
// empty and went on counting would. Keys of the slots that have `moved` to other groups are
// left out. Needs every shard lock.
int PercentOfKeysLostByStaged(keyspace::Keyspace& keyspace, const keyspace::SlotSet& moved,
                              std::int64_t now_ms);

}  // namespace footfall::replication
