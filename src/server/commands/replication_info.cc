#include "server/commands/replication_info.h"

#include <algorithm>
#include <string>

#include "server/replication/replication.h"

namespace footfall::commands {
namespace {

void AddLinkFields(const Call& call, const config::Address& primary, const replication::Link& link,
                   replication::Offset offset, resp::InfoFields& info) {
  using enum replication::Link::State;
  const auto seconds_since = [&](std::int64_t time_ms) {
    return std::max<std::int64_t>(call.now_ms() - time_ms, 0) / 1000;
  };
  info.Add("master_host", primary.host);
  info.Add("master_port", primary.port);
  info.Add("master_link_status", link.state == kUp ? "up" : "down");
  info.Add("master_last_io_seconds_ago", link.state == kUp ? seconds_since(link.heard_ms) : -1);
  info.Add("master_sync_in_progress", link.state == kSyncing ? 1 : 0);
  info.Add("slave_read_repl_offset", offset);
  info.Add("slave_repl_offset", offset);
  if (link.state != kUp) {
    info.Add("master_link_down_since_seconds",
             link.down_since_ms ? seconds_since(*link.down_since_ms) : -1);
    info.Add("master_link_error", link.error);
  }
  info.Add("master_link_halted", link.state == kHalted ? 1 : 0);
  info.Add("master_commands_skipped", link.skipped_commands);
  // Sentinel must not promote a replica that is known to lack writes.
  info.Add("slave_priority", link.state == kHalted ? 0 : call.settings().replica_priority);
  info.Add("slave_read_only", 1);
  info.Add("replica_announced", call.settings().replica_announced ? 1 : 0);
}

}  // namespace

void ReplicationSection(const Call& call, resp::InfoFields& info) {
  replication::Replication& replication = call.services().replication;
  const replication::Role::Status role = replication.role().status();
  const replication::FeedStatus feed = replication.feed().status();
  info.Add("role", role.primary ? "slave" : "master");
  if (role.primary) AddLinkFields(call, *role.primary, role.link, feed.end, info);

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
  info.Add("master_failover_state", "no-failover");
  info.Add("master_replid", feed.id);
  info.Add("master_replid2", has_branched ? feed.previous_id : std::string(feed.id.size(), '0'));
  info.Add("master_repl_offset", feed.end);
  info.Add("second_repl_offset", has_branched ? feed.previous_end + 1 : -1);
  info.Add("repl_backlog_active", feed.live ? 1 : 0);
  info.Add("repl_backlog_size", call.settings().repl_backlog_size);
  info.Add("repl_backlog_first_byte_offset", feed.live ? feed.begin + 1 : 0);
  info.Add("repl_backlog_histlen", feed.end - feed.begin);
}

}  // namespace footfall::commands
