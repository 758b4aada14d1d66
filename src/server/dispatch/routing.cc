#include "server/dispatch/routing.h"

#include <spdlog/spdlog.h>

#include "data/keyspace/database.h"
#include "server/cluster/topology.h"
#include "server/replication/replication.h"

namespace footfall::dispatch {
namespace {

// On READONLY, clients ask Sentinel again.
[[gnu::noinline]] std::string FencedError(replication::Fence fence) {
  return fmt::format("READONLY Writes are refused: {}.", Explain(fence));
}

std::string Moved(int slot, const config::Address& address) {
  return fmt::format("MOVED {} {}", slot, address.ToString());
}

// Sentinel may have replaced a primary before that is told to follow.
bool LeadsByLayout(const cluster::Layout& layout) {
  return !layout.self || layout.IsSelf(layout.PrimaryOf(layout.self->group));
}

// One that has a copy and cannot reach its primary is not, since nobody could answer better.
bool IsSyncing(const replication::Role& role) { return role.lacks_copy() || role.is_catching_up(); }

}  // namespace

[[gnu::noinline]] std::optional<std::string> Redirection(const Worker& worker,
                                                         const sessions::Session& session, int slot,
                                                         bool writes) {
  if (!worker.services.cluster.enabled()) return std::nullopt;
  const cluster::Layout& layout = worker.layout.Current();
  const replication::Role& role = worker.services.replication.role();
  if (session.database != 0)
    return "ERR A cluster has only database 0";  // Chosen before it joined.
  if (layout.served[slot] &&
      (role.is_replica() ? session.reads_from_replica && !writes && !IsSyncing(role)
                         : LeadsByLayout(layout))) {
    return std::nullopt;
  }
  if (layout.map().empty()) return "CLUSTERDOWN This node has no slot map yet";
  if (layout.disputed[slot])
    return fmt::format("CLUSTERDOWN The nodes disagree on the owner of slot {}", slot);

  const cluster::Node& primary = layout.PrimaryOf(layout.map().GroupOf(slot));
  if (!layout.IsSelf(primary)) return Moved(slot, layout.AddressFor(primary, session.peer.is_tls));
  if (const auto followed = role.status().primary) return Moved(slot, *followed);
  if (layout.record->lacking[slot])
    return fmt::format("CLUSTERDOWN This node lacks the keys of slot {}", slot);
  return fmt::format("TRYAGAIN Slot {} has a new owner", slot);
}

std::optional<std::string> RefusalOfWriteByRole(const Worker& worker) {
  replication::Replication& replication = worker.services.replication;
  if (replication.role().is_replica()) return std::string(kReadOnlyReplica);
  if (const auto fence = replication.role().fence(); fence != replication::Fence::kNone) {
    return FencedError(fence);
  }
  if (worker.services.cluster.enabled() && !LeadsByLayout(worker.layout.Current()))
    return std::string(kReadOnlyReplica);
  if (worker.settings->needs_replicas() &&
      replication.feed().replicas_in_touch() < worker.settings->min_replicas_to_write) {
    return "NOREPLICAS Not enough good replicas to write.";
  }
  return std::nullopt;
}

// PING fails too, so that health checks notice.
std::optional<std::string_view> RefusalOfStaleRead(const Worker& worker, const Command& command) {
  if (worker.settings->replica_serve_stale_data) return std::nullopt;
  const replication::Role& role = worker.services.replication.role();
  if (!role.is_replica() || role.is_link_up()) return std::nullopt;
  if (!command.Is(kReadOnly | kRunsScript) && command.name != "ping") return std::nullopt;
  return "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";
}

std::size_t CountForeignKeys(const Services& services) {
  std::size_t count = 0;
  for (int index = 0; index < services.keyspace.database_count(); ++index) {
    count += services.keyspace.UsageOf(index).keys;
  }
  return count - keyspace::Database(services.keyspace, 0, {}).CountKeys();
}

void WarnOfForeignKeys(const Services& services) {
  if (!services.cluster.enabled() || services.cluster.layout()->record->transfer) return;
  const std::size_t count = [&] {
    const keyspace::ShardLock lock(services.keyspace, keyspace::kAllShards);
    return CountForeignKeys(services);
  }();
  if (count == 0) return;
  spdlog::warn(
      "{} keys here are in slots that the map gives to other groups, or outside database 0. They "
      "are kept, but no client can reach them. footfall cluster purge drops the first kind",
      count);
}

}  // namespace footfall::dispatch
