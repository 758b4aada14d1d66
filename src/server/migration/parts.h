#pragma once

#include <optional>
#include <string>

#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/persistence.h"
#include "data/series/catalogue.h"
#include "server/cluster/membership.h"
#include "server/config/live_settings.h"
#include "server/remote/peers.h"
#include "server/replication/replication.h"

namespace footfall::migration {

using cluster::GroupRecord;
using cluster::SlotSet;
using cluster::Transfer;

// The parts of this server that a change of the slot map acts on.
struct Parts {
  cluster::Membership membership() const { return {keyspace, topology}; }
  // While any shard lock is held, it does not change.
  std::optional<Transfer> transfer() const { return topology.layout()->record->transfer; }

  // Fails unless this is a primary that takes writes, whether or not they are paused.
  absl::Status CheckLeads() const;
  // The same, and they are not paused. It needs a shard lock.
  absl::Status CheckWritable() const;

  // These need every shard lock, and a server that is writable. They commit what they log.
  void Store(GroupRecord record) const;
  void SetTransfer(std::optional<Transfer> changed) const;

  // Stands for the policies in force. It needs every shard lock.
  std::string DigestOfPolicies() const;

  config::LiveSettings& settings;
  keyspace::Keyspace& keyspace;
  series::Catalogue& catalogue;
  persistence::Persistence& persistence;
  replication::Replication& replication;
  cluster::Topology& topology;
  remote::Peers& peers;
};

}  // namespace footfall::migration
