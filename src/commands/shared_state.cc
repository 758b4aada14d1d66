#include "commands/shared_state.h"

#include <utility>

namespace footfall::commands {

SharedState::SharedState(int thread_count)
    : scripts_([this](std::string_view name) { return table_.KeyArgumentsOf(name); }),
      statistics_(thread_count, table_.all().size()) {}

absl::StatusOr<std::unique_ptr<SharedState>> SharedState::Create(const config::Settings& settings,
                                                                 io::FileSystem& files) {
  std::unique_ptr<SharedState> state(new SharedState(settings.threads));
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
                           keyspace::Keyspace& keyspace, storage::Storage& storage) {
  return {.settings = settings,
          .clock = clock,
          .table = table_,
          .keyspace = keyspace,
          .storage = storage,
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
