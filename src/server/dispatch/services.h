#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "base/clock.h"
#include "server/config/live_settings.h"

namespace footfall {
// clang-format off
namespace acl { class Users; }
namespace sessions { class Broker; class Monitors; class Registry; }
namespace cluster { class Topology; }
namespace config { class ConfigFile; }
namespace failover { class Coordinator; }
namespace keyspace { class Keyspace; }
namespace migration { class Coordinator; }
namespace relay { class Relay; }
namespace remote { class Peers; }
namespace replication { class Replication; }
namespace series { class Catalogue; }
namespace scripting { class Cache; }
namespace persistence { class Persistence; }
// clang-format on
}  // namespace footfall

namespace footfall::dispatch {

class BackgroundReads;
class BusyScripts;
class CommandTable;
class MemoryLimit;
class SlowLog;
class Statistics;

struct ShutdownRequest {
  enum class Save { kIfConfigured, kAlways, kNever };

  Save save = Save::kIfConfigured;
  bool force = false;  // Stop even if the save fails.
  bool now = false;    // Do not wait for replicas.
  std::function<void()> on_refused;
};

// Facts about this run of the server.
struct Identity {
  std::string run_id;
  std::int64_t started_ms = 0;
};

// The parts of the server that commands act on, shared by all threads. A file includes the headers
// of those that it uses.
struct Services {
  config::LiveSettings& settings;
  const Clock& clock;
  const CommandTable& table;
  keyspace::Keyspace& keyspace;
  series::Catalogue& catalogue;
  persistence::Persistence& persistence;
  replication::Replication& replication;
  failover::Coordinator& failover;
  cluster::Topology& cluster;
  config::ConfigFile& config_file;
  acl::Users& users;
  scripting::Cache& scripts;
  BusyScripts& busy_scripts;
  sessions::Registry& clients;
  sessions::Broker& broker;
  sessions::Monitors& monitors;
  Statistics& statistics;
  SlowLog& slow_log;
  MemoryLimit& memory_limit;
  std::atomic<bool>& loading;  // Meanwhile only the commands with kWhileLoading run.
  Identity identity;
  BackgroundReads* background_reads = nullptr;  // If null, each read runs on its client's thread.
  // Both are null in a server that has no sockets.
  remote::Peers* peers = nullptr;
  migration::Coordinator* migration = nullptr;
  relay::Relay* relay = nullptr;  // So is this.
  // Returns at once.
  std::function<void(ShutdownRequest)> shut_down;
  // The same, for one that waits for replicas. `done` is told whether there was one.
  std::function<void(std::function<void(bool)> done)> abort_shutdown;
};

}  // namespace footfall::dispatch
