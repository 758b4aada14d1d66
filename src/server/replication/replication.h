#pragma once

#include <optional>

#include "base/clock.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/persistence.h"
#include "server/config/live_settings.h"
#include "server/replication/feed.h"
#include "server/replication/pause.h"
#include "server/replication/role.h"
#include "server/replication/snapshot_sender.h"

namespace footfall::replication {

// Owns the parts that serve replicas, and keeps them in step with this server's role.
class Replication {
 public:
  // It takes its first role from the setting replicaof.
  Replication(keyspace::Keyspace& keyspace, persistence::Persistence& persistence,
              const Clock& clock, config::LiveSettings& settings);
  ~Replication() { stream_.set_tap(nullptr); }

  // These need every shard lock, and no change may be uncommitted.

  // Follows that primary, or none. `link` says on what terms.
  void SetPrimary(const std::optional<config::Address>& primary, const Link& link = {});
  // While writes are paused, keys neither expire nor are evicted.
  void BeginPause(Pause::Reason reason, Pause::Terms terms = {});
  void EndPause(Pause::Reason reason);

  // Call it several times a second, with no lock held.
  void Tick();

  Role& role() { return role_; }
  Pause& pause() { return pause_; }
  Feed& feed() { return feed_; }
  SnapshotSender& snapshots() { return snapshots_; }

 private:
  void ApplyRoleAndPause();

  keyspace::Keyspace& keyspace_;
  changes::Stream& stream_;
  const Clock& clock_;
  config::LiveSettings& settings_;
  Role role_;
  Pause pause_;
  Feed feed_;
  SnapshotSender snapshots_;
};

}  // namespace footfall::replication
