#include "server/failover/role_switch.h"

#include <spdlog/spdlog.h>

#include "server/cluster/role_file.h"

namespace footfall::failover {

void RoleSwitch::Follow(const config::Address& primary, replication::Link terms) {
  terms.was_replaced = !parts_.replication.role().is_replica() &&
                       sentinels_.record().sentinels > 0 &&
                       terms.promotion == replication::Link::Promotion::kNone;
  parts_.replication.SetPrimary(primary, terms);
  parts_.replication.role().NoteStartingData(parts_.keyspace);
  parts_.cluster.NoteOwnRole(primary);
  parts_.replication.EndPause(replication::Pause::Reason::kTakeover);
  notices_.OnRoleChange();
}

void RoleSwitch::Lead() {
  sentinels_.NotePromotion();
  parts_.cluster.NoteOwnRole(std::nullopt);
  parts_.cluster.StopAwaitingSentinel();
  parts_.replication.role().set_fence(replication::Fence::kNone);
  parts_.replication.EndPause(replication::Pause::Reason::kTakeover);
  if (!parts_.replication.role().is_replica()) return;

  parts_.replication.SetPrimary(std::nullopt);
  changes::Journal journal(parts_.persistence.changes());
  parts_.catalogue.Promote({.now_ms = parts_.clock.NowMillis(), .journal = &journal});
  journal.Commit();
  notices_.OnRoleChange();
}

absl::Status RoleSwitch::Store() const {
  const auto settings = parts_.settings.Get();
  absl::Status status;
  if (parts_.cluster.enabled()) status = cluster::SaveRole(parts_.persistence.files(), *settings);
  if (!parts_.config_file.path().empty()) status.Update(parts_.config_file.Rewrite(*settings));
  // Sentinel does not look at the reply.
  if (!status.ok()) {
    spdlog::error("CONFIG REWRITE failed, so a restart will undo changes: {}", Message(status));
  }
  return status;
}

}  // namespace footfall::failover
