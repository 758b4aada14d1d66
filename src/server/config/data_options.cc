#include "server/config/data_options.h"

namespace footfall::config {
namespace {

// The default's frequent points bound what a crash loses. The AOF does that better, and beside it
// they would only write every closed day again each minute.
std::vector<SavePoint> SavePointsOf(const Settings& settings) {
  static const std::vector<SavePoint> defaults = Settings().save;
  return settings.appendonly && settings.save == defaults ? std::vector{defaults.front()}
                                                          : settings.save;
}

}  // namespace

persistence::Options PersistenceOptions(const Settings& settings) {
  return {.dir = settings.dir,
          .dbfilename = settings.dbfilename,
          .save = SavePointsOf(settings),
          .rdbcompression = settings.rdbcompression,
          .skip_unsupported_types = settings.skip_unsupported_types,
          .appendonly = settings.appendonly,
          .appenddirname = settings.appenddirname,
          .appendfilename = settings.appendfilename,
          .appendfsync = settings.appendfsync,
          .auto_aof_rewrite_percentage = settings.auto_aof_rewrite_percentage,
          .auto_aof_rewrite_min_size = settings.auto_aof_rewrite_min_size,
          .aof_load_truncated = settings.aof_load_truncated};
}

persistence::CurrentOptions CurrentPersistenceOptions(const LiveSettings& settings) {
  return [&settings] { return PersistenceOptions(*settings.Get()); };
}

void KeepRulesCurrent(keyspace::Keyspace& keyspace, LiveSettings& settings) {
  settings.Observe([&keyspace](const Settings& current) {
    keyspace.set_memory_limit(current.maxmemory, current.maxmemory_policy);
    keyspace.set_sparse_max_bytes(current.hll_sparse_max_bytes);
  });
}

}  // namespace footfall::config
