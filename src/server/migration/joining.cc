#include "server/migration/joining.h"

#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"
#include "server/cluster/node_file.h"
#include "server/cluster/role_file.h"
#include "server/migration/durability.h"

namespace footfall::migration {
namespace {

// A server that is not in a cluster ignores the record, so a crash after this step changes nothing.
absl::Status WriteFirstRecord(const Parts& parts, const config::Address& address,
                              const cluster::SlotMap& map, bool is_first) {
  const keyspace::ShardLock lock(parts.keyspace, keyspace::kAllShards);
  if (parts.replication.role().is_replica())
    return is_first ? Error("this node is a replica") : absl::OkStatus();
  FOOTFALL_RETURN_IF_ERROR(parts.CheckWritable());
  for (int database = 1; database < parts.keyspace.database_count(); ++database) {
    if (parts.keyspace.UsageOf(database).keys > 0)
      return Error("it has keys in database {}, and a cluster has only database 0", database);
  }
  const absl::StatusOr<GroupRecord> stored = parts.membership().ReadKey();
  if (stored.ok() && stored->map.IsOfSameCluster(map) && stored->map.FindNode(address))
    return absl::OkStatus();
  if (!is_first && parts.keyspace.UsageOf(0).keys > 0)
    return Error("it has keys, and only an empty server can join a cluster as a primary");

  GroupRecord record;
  record.Adopt(map, address);
  if (is_first) record.lacking.reset();
  changes::Journal journal(parts.persistence.changes());
  parts.membership().WriteKey(record, journal);
  journal.Commit();
  return absl::OkStatus();
}

}  // namespace

absl::Status Join(const Parts& parts, const config::Address& address, const cluster::SlotMap& map,
                  bool is_first) {
  if (!map.FindNode(address)) return Error("the map has no node {}", address.ToString());
  if (const auto layout = parts.topology.layout(); !layout->map().empty()) {
    if (!layout->map().IsOfSameCluster(map)) return Error("it is in another cluster");
    if (layout->own_address == address) return absl::OkStatus();
    return Error("it is in the cluster already, as {}", layout->own_address.ToString());
  }
  if (!parts.settings.Get()->appendonly) return Error(kNeedsAof);
  FOOTFALL_RETURN_IF_ERROR(WriteFirstRecord(parts, address, map, is_first));
  if (!parts.replication.role().is_replica()) FOOTFALL_RETURN_IF_ERROR(SyncAof(parts));
  io::FileSystem& files = parts.persistence.files();
  FOOTFALL_RETURN_IF_ERROR(cluster::SaveRole(files, *parts.settings.Get()));
  FOOTFALL_RETURN_IF_ERROR(cluster::SaveJoinedAddress(files, *parts.settings.Get(), address));
  {
    const keyspace::ShardLock lock(parts.keyspace, keyspace::kAllShards);
    parts.topology.Enable(address, map);
    FOOTFALL_RETURN_IF_ERROR(parts.settings.Update([](config::Settings& settings) {
      settings.cluster_enabled = true;
      return absl::OkStatus();
    }));
    FOOTFALL_RETURN_IF_ERROR(parts.membership().Load());
  }
  parts.keyspace.CountSlots();
  spdlog::info("This server is now node {} of a cluster", address.ToString());
  return absl::OkStatus();
}

}  // namespace footfall::migration
