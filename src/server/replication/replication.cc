#include "server/replication/replication.h"

#include <spdlog/spdlog.h>

namespace footfall::replication {

Replication::Replication(keyspace::Keyspace& keyspace, persistence::Persistence& persistence,
                         const Clock& clock, config::LiveSettings& settings)
    : keyspace_(keyspace),
      stream_(persistence.changes()),
      settings_(settings),
      feed_(stream_, clock, settings),
      snapshots_(feed_, persistence.snapshot_queue(), clock, settings) {
  if (const auto primary = settings.Get()->replicaof) SetPrimary(primary);
}

void Replication::SetPrimary(const std::optional<config::Address>& primary) {
  if (primary) {
    spdlog::info("Following {}", primary->ToString());
    feed_.Follow();
  } else {
    spdlog::info("Now a primary");
    feed_.Lead();
  }
  keyspace_.set_follows_primary(primary.has_value());
  role_.Assign(primary);
  const auto note = [&](config::Settings& settings) {
    settings.replicaof = primary;
    return absl::OkStatus();
  };
  settings_.Update(note).IgnoreError();
}

void Replication::Tick() {
  feed_.Tick();
  snapshots_.CheckNeed();
}

}  // namespace footfall::replication
