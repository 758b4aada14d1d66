#include "server/dispatch/shared_state.h"

#include <utility>

namespace footfall::commands {

SharedState::SharedState(const config::Settings& settings, io::FileSystem& files,
                         const config::ConfigFile::Origin& config_file)
    : config_file_(files, config_file, settings),
      scripts_([this](std::string_view name) { return table_.KeyArgumentsOf(name); }),
      statistics_(settings.threads, table_.all().size()) {}

absl::StatusOr<std::unique_ptr<SharedState>> SharedState::Create(
    const config::Settings& settings, io::FileSystem& files,
    const config::ConfigFile::Origin& config_file) {
  std::unique_ptr<SharedState> state(new SharedState(settings, files, config_file));
  auto topology = cluster::Topology::Create(settings);
  if (!topology.ok()) return topology.status();
  state->topology_ = *std::move(topology);
  auto users = acl::Users::Create(state->table_.AclCatalog(),
                                  {.requirepass = settings.requirepass,
                                   .user_lines = settings.user,
                                   .acl_file = settings.aclfile,
                                   .all_channels_by_default = settings.acl_pubsub_all_channels},
                                  files);
  if (!users.ok()) return users.status();
  state->users_ = *std::move(users);
  return state;
}

Services SharedState::With(config::LiveSettings& settings, const Clock& clock,
                           keyspace::Keyspace& keyspace, storage::Storage& storage,
                           replication::Replication& replication) {
  return {.settings = settings,
          .clock = clock,
          .table = table_,
          .keyspace = keyspace,
          .storage = storage,
          .replication = replication,
          .cluster = topology(),
          .config_file = config_file_,
          .users = *users_,
          .scripts = scripts_,
          .busy_scripts = busy_scripts_,
          .clients = clients_,
          .broker = broker_,
          .monitors = monitors_,
          .statistics = statistics_,
          .slow_log = slow_log_,
          .memory_limit = memory_limit_};
}

}  // namespace footfall::commands
