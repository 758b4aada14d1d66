#pragma once

#include "base/clock.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/persistence.h"
#include "data/series/catalogue.h"
#include "server/cluster/topology.h"
#include "server/config/config_file.h"
#include "server/config/live_settings.h"
#include "server/replication/replication.h"
#include "server/sessions/broker.h"
#include "server/sessions/registry.h"

namespace footfall::failover {

// The parts of this server that a change of role acts on.
struct Parts {
  const config::LiveSettings& settings;
  config::ConfigFile& config_file;
  const Clock& clock;
  keyspace::Keyspace& keyspace;
  series::Catalogue& catalogue;
  persistence::Persistence& persistence;
  replication::Replication& replication;
  cluster::Topology& cluster;
  sessions::Registry& clients;
  sessions::Broker& broker;
};

}  // namespace footfall::failover
