#pragma once

#include <functional>
#include <memory>

#include "acl/users.h"
#include "base/status.h"
#include "clients/broker.h"
#include "clients/monitors.h"
#include "clients/registry.h"
#include "cluster/topology.h"
#include "commands/busy_scripts.h"
#include "commands/command_table.h"
#include "commands/memory_limit.h"
#include "commands/services.h"
#include "commands/slow_log.h"
#include "commands/statistics.h"
#include "config/config_file.h"
#include "io/file_system.h"
#include "scripting/cache.h"

namespace footfall::commands {

// Owns those of the Services that exist only for commands.
class SharedState {
 public:
  // Fails if the settings' users or slot map cannot be used. `settings.threads` must not be 0.
  static absl::StatusOr<std::unique_ptr<SharedState>> Create(
      const config::Settings& settings, io::FileSystem& files,
      const config::ConfigFile::Origin& config_file = {});

  scripting::Cache& scripts() { return scripts_; }
  cluster::Topology* topology() { return topology_.get(); }

  // The caller fills in `identity` and `shut_down`.
  Services With(config::LiveSettings& settings, const Clock& clock, keyspace::Keyspace& keyspace,
                storage::Storage& storage, replication::Replication& replication);

 private:
  SharedState(const config::Settings& settings, io::FileSystem& files,
              const config::ConfigFile::Origin& config_file);

  const CommandTable table_;
  config::ConfigFile config_file_;
  std::unique_ptr<cluster::Topology> topology_;
  std::unique_ptr<acl::Users> users_;
  scripting::Cache scripts_;
  BusyScripts busy_scripts_;
  clients::Registry clients_;
  clients::Broker broker_;
  clients::Monitors monitors_;
  Statistics statistics_;
  SlowLog slow_log_;
  MemoryLimit memory_limit_;
};

}  // namespace footfall::commands
