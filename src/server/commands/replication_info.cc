#include "server/commands/replication_info.h"

#include <string>

#include "server/failover/coordinator.h"
#include "server/replication/replication.h"

namespace footfall::commands {
namespace {

void AddLinkFields(const Call& call, const config::Address& primary, const replication::Link& link,
                   const replication::FeedStatus& feed, resp::InfoFields& info) {
  using enum replication::Link::State;
  const auto seconds_since = [&](std::int64_t time_ms) {
    return (call.services().clock.SteadyMillis() - time_ms) / 1000;
  };
  info.Add("master_host", primary.host);
  info.Add("master_port", primary.port);
  info.Add("master_link_status", link.state == kUp ? "up" : "down");
  info.Add("master_last_io_seconds_ago", link.state == kUp ? seconds_since(link.heard_ms) : -1);
  info.Add("master_sync_in_progress", link.state == kSyncing ? 1 : 0);
  info.Add("slave_read_repl_offset", feed.end);
  info.Add("slave_repl_offset", feed.end);
  if (link.state != kUp) {
    // Sentinel passes over a replica that has been cut off for long, but this one has the data.
    info.Add("master_link_down_since_seconds", link.down_since_ms && link.state != kKeepsData
                                                   ? seconds_since(*link.down_since_ms)
                                                   : -1);
    info.Add("master_link_error", link.error);
  }
  info.Add("master_link_halted", link.has_stopped() ? 1 : 0);
  info.Add("master_commands_skipped", link.skipped_commands);
  // Sentinel must not promote a replica that is known to lack writes.
  const bool lacks_writes =
      link.state == kHalted || (!feed.live && replication::HasNoKeys(call.services().keyspace));
  info.Add("slave_priority", lacks_writes ? 0 : call.settings().replica_priority);
  info.Add("slave_read_only", 1);
  info.Add("replica_announced", call.settings().replica_announced ? 1 : 0);
}

}  // namespace

void ReplicationSection(const Call& call, resp::InfoFields& info) {
  replication::Replication& replication = call.services().replication;
  const replication::Role::Status role = replication.role().status();
  const replication::FeedStatus feed = replication.feed().status();
  failover::Coordinator& failover = call.services().failover;
  const bool poses =
      !call.services().cluster.enabled() && failover.notices().ShouldPoseAsReplica(call.session());
  info.Add("role", role.primary || poses ? "slave" : "master");
  if (role.primary) AddLinkFields(call, *role.primary, role.link, feed, info);

  info.Add("connected_slaves", feed.replicas.size());
  if (call.settings().needs_replicas()) {
    info.Add("min_slaves_good_slaves", replication.feed().replicas_in_touch());
  }
  for (int index = 0; const replication::ReplicaStatus& replica : feed.replicas) {
    info.AddParts(fmt::format("slave{}", index++), {{"ip", replica.address.host},
                                                    {"port", replica.address.port},
                                                    {"state", std::string(replica.state)},
                                                    {"offset", replica.acknowledged},
                                                    {"lag", replica.lag_seconds}});
  }
  const bool has_branched = !feed.previous_id.empty();
  constexpr const char* kStates[] = {"no-failover", "waiting-for-sync", "failover-in-progress"};
  constexpr const char* kFences[] = {"none", "unconfirmed", "cut-off", "replaced"};
  info.Add("sentinels_in_touch",
           failover.sentinels().CountInTouch(call.services().clock.SteadyMillis()));
  info.Add("sentinel_fence", kFences[static_cast<int>(replication.role().fence())]);
  info.Add("master_failover_state", kStates[static_cast<int>(failover.planned().state())]);
  info.Add("master_replid", feed.id);
  info.Add("master_replid2", has_branched ? feed.previous_id : std::string(feed.id.size(), '0'));
  info.Add("master_repl_offset", feed.end);
  info.Add("second_repl_offset", has_branched ? feed.previous_end + 1 : -1);
  info.Add("repl_backlog_active", feed.live ? 1 : 0);
  info.Add("repl_backlog_size", call.settings().repl_backlog_size);
  info.Add("repl_backlog_first_byte_offset", feed.live ? feed.begin + 1 : 0);
  info.Add("repl_backlog_histlen", feed.end - feed.begin);
}

void AddPauseFields(const Call& call, resp::InfoFields& info) {
  constexpr const char* kReasons[] = {"client_pause", "failover_in_progress",
                                      "takeover_in_progress", "slot_handover_in_progress",
                                      "shutdown_in_progress"};
  constexpr const char* kScopes[] = {"none", "write", "all"};
  const replication::Pause& pause = call.services().replication.pause();
  const auto reasons = pause.reasons();
  info.Add("paused_reason",
           reasons.empty() ? "none" : kReasons[static_cast<int>(reasons.rbegin()->first)]);
  info.Add("paused_actions", kScopes[static_cast<int>(pause.scope())]);
}

}  // namespace footfall::commands
