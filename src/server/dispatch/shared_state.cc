#include "server/dispatch/shared_state.h"

#include <utility>

#include "server/scripting/engine.h"

namespace footfall::dispatch {

SharedState::SharedState(std::vector<Family> families, const config::Settings& settings,
                         io::FileSystem& files, const config::ConfigFile::Origin& config_file)
    : table_(std::move(families)),
      config_file_(files, config_file, settings),
      scripts_([this](std::string_view name) { return table_.KeyArgumentsOf(name); }),
      statistics_(settings.threads, table_.all().size()) {}

absl::StatusOr<std::unique_ptr<SharedState>> SharedState::Create(
    std::vector<Family> families, const config::Settings& settings, io::FileSystem& files,
    const config::ConfigFile::Origin& config_file,
    const std::optional<config::Address>& joined_as) {
  std::unique_ptr<SharedState> state(
      new SharedState(std::move(families), settings, files, config_file));
  auto topology = cluster::Topology::Create(settings, joined_as);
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

persistence::ScriptStore SharedState::script_store() {
  const auto list = [this] {
    persistence::ScriptStore::Sources sources;
    for (const auto& script : scripts_.Pinned()) sources.emplace_back(script, &script->source);
    return sources;
  };
  const auto load = [this](std::string_view source) {
    return scripting::Engine(scripts_)
        .Load(source, scripting::Engine::Origin::kScriptLoad)
        .status();
  };
  return {list, load};
}

failover::Parts SharedState::FailoverParts(const config::LiveSettings& settings, const Clock& clock,
                                           keyspace::Keyspace& keyspace,
                                           series::Catalogue& catalogue,
                                           persistence::Persistence& persistence,
                                           replication::Replication& replication) {
  return {settings,    config_file_, clock,      keyspace, catalogue,
          persistence, replication,  topology(), clients_, broker_};
}

Services SharedState::With(config::LiveSettings& settings, const Clock& clock,
                           keyspace::Keyspace& keyspace, series::Catalogue& catalogue,
                           persistence::Persistence& persistence,
                           replication::Replication& replication, failover::Coordinator& failover) {
  return {.settings = settings,
          .clock = clock,
          .table = table_,
          .keyspace = keyspace,
          .catalogue = catalogue,
          .persistence = persistence,
          .replication = replication,
          .failover = failover,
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
          .memory_limit = memory_limit_,
          .loading = loading_};
}

}  // namespace footfall::dispatch
