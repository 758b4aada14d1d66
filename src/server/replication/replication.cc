#include "server/replication/replication.h"

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"

namespace footfall::replication {

Replication::Replication(keyspace::Keyspace& keyspace, persistence::Persistence& persistence,
                         const Clock& clock, config::LiveSettings& settings)
    : keyspace_(keyspace),
      stream_(persistence.changes()),
      clock_(clock),
      settings_(settings),
      feed_(stream_, clock, settings),
      snapshots_(feed_, persistence.snapshot_queue(), clock, settings) {
  if (const auto primary = settings.Get()->replicaof) SetPrimary(primary);
}

void Replication::SetPrimary(const std::optional<config::Address>& primary, const Link& link) {
  if (primary) {
    spdlog::info("Following {}", primary->ToString());
    feed_.Follow();
  } else {
    spdlog::info("Now a primary");
    feed_.Lead();
  }
  role_.Assign(primary, link);
  ApplyRoleAndPause();
  const auto note = [&](config::Settings& settings) {
    settings.replicaof = primary;
    return absl::OkStatus();
  };
  settings_.Update(note).IgnoreError();
}

void Replication::BeginPause(Pause::Reason reason, Pause::Terms terms) {
  pause_.Begin(reason, terms);
  ApplyRoleAndPause();
}

void Replication::EndPause(Pause::Reason reason) {
  pause_.End(reason);
  ApplyRoleAndPause();
}

void Replication::ApplyRoleAndPause() {
  keyspace_.set_read_only(role_.is_replica() || pause_.scope() != Pause::Scope::kNothing);
  // A former primary whose stream has gone on past the takeover would need a full sync.
  feed_.set_pings(!pause_.reasons().contains(Pause::Reason::kTakeover));
}

void Replication::Tick() {
  if (pause_.FindOverdue(clock_.SteadyMillis())) {
    const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
    while (const auto reason = pause_.FindOverdue(clock_.SteadyMillis())) EndPause(*reason);
  }
  pause_.Nudge();
  feed_.Tick();
  snapshots_.CheckNeed();
}

}  // namespace footfall::replication
