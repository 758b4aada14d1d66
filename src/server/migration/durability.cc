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
