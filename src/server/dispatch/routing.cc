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

}  // namespace

[[gnu::noinline]] std::optional<std::string> Redirection(const Services& services,
                                                         const sessions::Session& session, int slot,
                                                         bool writes) {
  if (services.cluster == nullptr) return std::nullopt;
  const cluster::Topology& topology = *services.cluster;
  const replication::Role& role = services.replication.role();
  const std::size_t group = topology.map().GroupOf(slot);
  if (group == topology.own_index().group && role.is_replica() && session.reads_from_replica &&
      !writes) {
    return std::nullopt;
  }
  const cluster::Node& primary = topology.PrimaryOf(group);
  std::optional<config::Address> address;
  if (&primary != &topology.self()) {
    address = primary.address;
  } else if (role.is_replica()) {
    address = role.status().primary;
  }
  if (!address) return std::nullopt;
  return fmt::format("MOVED {} {}", slot, address->ToString());
}

std::optional<std::string> RefusalOfWriteByRole(const Worker& worker) {
  replication::Replication& replication = worker.services.replication;
  if (replication.role().is_replica()) return std::string(kReadOnlyReplica);
  if (const auto fence = replication.role().fence(); fence != replication::Fence::kNone) {
    return FencedError(fence);
  }
  // A primary that Sentinel has replaced is about to become one.
  const cluster::Topology* topology = worker.services.cluster;
  if (topology != nullptr &&
      &topology->PrimaryOf(topology->own_index().group) != &topology->self()) {
    return std::string(kReadOnlyReplica);
  }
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
  keyspace::Database first(services.keyspace, 0, {});
  for (const config::SlotRange range : services.cluster->own_group().slots) {
    for (int slot = range.first; slot <= range.last; ++slot) count -= first.CountKeysInSlot(slot);
  }
  return count;
}

void WarnOfForeignKeys(const Services& services) {
  if (services.cluster == nullptr) return;
  const std::size_t count = [&] {
    const keyspace::ShardLock lock(services.keyspace, keyspace::kAllShards);
    return CountForeignKeys(services);
  }();
  if (count == 0) return;
  spdlog::warn(
      "{} keys here are in slots that the map gives to other groups, or outside database 0. They "
      "are kept, but no client can reach them",
      count);
}

}  // namespace footfall::dispatch
