#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/clock.h"
#include "commands/command_table.h"
#include "commands/statistics.h"
#include "config/settings.h"
#include "keyspace/keyspace.h"

namespace footfall::storage {
class Saver;
}  // namespace footfall::storage

namespace footfall::commands {

// The Redis whose commands and replies we offer. Clients choose their features by it.
inline constexpr std::string_view kRedisVersion = "7.2.4";

struct ShutdownRequest {
  enum class Save { kIfConfigured, kAlways, kNever };

  Save save = Save::kIfConfigured;
  bool force = false;  // Stop even if the save fails.
  std::function<void()> on_refused;
};

// Facts about this run of the server.
struct Identity {
  std::string run_id;
  std::string config_file;
  std::int64_t started_ms = 0;
};

// The parts of the server that commands act on, shared by all threads.
struct Services {
  const config::Settings& settings;
  const Clock& clock;
  const CommandTable& table;
  keyspace::Keyspace& keyspace;
  storage::Saver& saver;
  Statistics& statistics;
  Identity identity;
  // Returns at once.
  std::function<void(ShutdownRequest)> shut_down;
};

}  // namespace footfall::commands
