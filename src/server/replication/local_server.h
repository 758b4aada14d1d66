#pragma once

#include <functional>
#include <memory>

#include "base/clock.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/persistence.h"
#include "server/config/live_settings.h"
#include "server/replication/replication.h"
#include "server/replication/stream_replayer.h"

namespace footfall::replication {

// The parts of this server that following a primary acts on.
struct LocalServer {
  const config::LiveSettings& settings;
  const Clock& clock;
  keyspace::Keyspace& keyspace;
  series::Catalogue& catalogue;
  persistence::Persistence& persistence;
  Replication& replication;
  std::function<std::unique_ptr<StreamReplayer>()> new_replayer;  // For each connection.
  std::function<keyspace::SlotSet()> slots_moved_by_staged;       // Every shard lock is held.
  std::function<absl::Status()> on_data_replaced;                 // Every shard lock is held.
  std::function<void()> after_full_sync;                          // No shard lock is held.
};

}  // namespace footfall::replication
