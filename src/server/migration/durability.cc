#include "server/migration/durability.h"

#include <algorithm>
#include <thread>

namespace footfall::migration {

absl::Status SyncAof(const Parts& parts) {
  persistence::AofWriter& aof = parts.persistence.aof();
  if (!parts.settings.Get()->appendonly) return Error(kNeedsAof);
  const changes::Position end = parts.persistence.changes().end();
  if (const absl::Status status = aof.Flush(); !status.ok())
    return Error("the AOF cannot be written: {}", Message(status));
  // The start of a rewrite holds the stream back for a moment.
  if (aof.on() && aof.Commit(end, persistence::SyncPolicy::kAlways)) return absl::OkStatus();
  return absl::UnavailableError("the AOF is being written afresh");
}

// They are counted, since behind NAT a replica's address need not be that in the map.
absl::Status CheckGroupIsWhole(const Parts& parts) {
  const std::shared_ptr<const cluster::Layout> layout = parts.topology.layout();
  if (!layout->self) return Error("this node is not in the map");
  const cluster::Group& group = layout->map().groups()[layout->self->group];
  const auto online = std::ranges::count(parts.replication.feed().status().replicas, "online",
                                         &replication::ReplicaStatus::state);
  if (online + 1 >= std::ssize(group.nodes)) return absl::OkStatus();
  return absl::UnavailableError(fmt::format(
      "only {} of the {} replicas of group {} are in step; start the others, or take them out with "
      "footfall cluster nodes",
      online, group.nodes.size() - 1, group.name));
}

absl::Status AwaitReplicas(const Parts& parts, std::chrono::milliseconds patience) {
  using namespace std::chrono_literals;
  replication::Feed& feed = parts.replication.feed();
  const replication::Offset end = feed.status().end;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  feed.AskForAcknowledgements();
  while (true) {
    const std::vector<replication::ReplicaStatus> replicas = feed.status().replicas;
    const auto behind = std::ranges::find_if(replicas, [&](const auto& replica) {
      return replica.state == "online" && replica.acknowledged < end;
    });
    if (behind == replicas.end()) return absl::OkStatus();
    if (std::chrono::steady_clock::now() >= deadline)
      return absl::UnavailableError(
          fmt::format("replica {} is behind", behind->address.ToString()));
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace footfall::migration
