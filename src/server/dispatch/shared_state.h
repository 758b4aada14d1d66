#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/persistence/options.h"
#include "server/acl/users.h"
#include "server/cluster/topology.h"
#include "server/config/config_file.h"
#include "server/dispatch/busy_scripts.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/memory_limit.h"
#include "server/dispatch/services.h"
#include "server/dispatch/slow_log.h"
#include "server/dispatch/statistics.h"
#include "server/failover/parts.h"
#include "server/scripting/cache.h"
#include "server/sessions/broker.h"
#include "server/sessions/monitors.h"
#include "server/sessions/registry.h"

namespace footfall::dispatch {

// Owns those of the Services that exist only for commands.
class SharedState {
 public:
  // Fails if the settings' users or slot map cannot be used. `settings.threads` must not be 0.
  static absl::StatusOr<std::unique_ptr<SharedState>> Create(
      std::vector<Family> families, const config::Settings& settings, io::FileSystem& files,
      const config::ConfigFile::Origin& config_file = {},
      const std::optional<config::Address>& joined_as = {});

  persistence::ScriptStore script_store();
  cluster::Topology& topology() { return *topology_; }

  failover::Parts FailoverParts(const config::LiveSettings& settings, const Clock& clock,
                                keyspace::Keyspace& keyspace, series::Catalogue& catalogue,
                                persistence::Persistence& persistence,
                                replication::Replication& replication);
  // The caller fills in `identity`, `shut_down` and `abort_shutdown`.
  Services With(config::LiveSettings& settings, const Clock& clock, keyspace::Keyspace& keyspace,
                series::Catalogue& catalogue, persistence::Persistence& persistence,
                replication::Replication& replication, failover::Coordinator& failover);

 private:
  SharedState(std::vector<Family> families, const config::Settings& settings, io::FileSystem& files,
              const config::ConfigFile::Origin& config_file);

  const CommandTable table_;
  config::ConfigFile config_file_;
  std::unique_ptr<cluster::Topology> topology_;
  std::unique_ptr<acl::Users> users_;
  scripting::Cache scripts_;
  BusyScripts busy_scripts_;
  sessions::Registry clients_;
  sessions::Broker broker_;
  sessions::Monitors monitors_;
  Statistics statistics_;
  SlowLog slow_log_;
  MemoryLimit memory_limit_;
  std::atomic<bool> loading_ = false;
};

}  // namespace footfall::dispatch
