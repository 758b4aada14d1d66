#include <algorithm>
#include <optional>
#include <string>

#include "base/numbers.h"
#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/failover/coordinator.h"
#include "server/replication/replication.h"

namespace footfall::commands {
namespace {

using replication::Link;

void Lead(Call& call) {
  call.worker().journal.Commit();  // Earlier writes of a transaction belong to the old role.
  failover::Coordinator& failover = call.services().failover;
  const bool drains_first =
      failover.sentinels().IsSentinel(call.session().peer.id) && failover.takeover().Begin();
  if (!drains_first) failover.role().Lead();
  failover.Wake();
}

void ReplicaOf(Call& call) {
  failover::Coordinator& failover = call.services().failover;
  if (failover.planned().state() != failover::PlannedFailover::State::kNone) {
    return call.reply().Error("ERR REPLICAOF not allowed while failing over.");
  }
  if (EqualsIgnoringCase(call.arg(1), "no") && EqualsIgnoringCase(call.arg(2), "one")) {
    Lead(call);
    return call.reply().Ok();
  }
  const std::optional<config::Address> primary = config::Address::Parse(call.arg(1), call.arg(2));
  if (!primary) {
    return call.reply().Error(config::LooksLikeHost(call.arg(1)) ? "ERR Invalid master port"
                                                                 : "ERR Invalid master host");
  }
  // Only a person can decide that data is to be discarded.
  const bool is_order = !failover.sentinels().IsSentinel(call.session().peer.id);
  replication::Role& role = call.services().replication.role();
  if (const auto now = role.status(); primary == now.primary && !now.link.has_stopped()) {
    role.UpdateLink(now.term, [&](Link& link) {
      link.may_lose_data |= is_order && link.state != Link::State::kUp;
    });
    return call.reply().Simple("OK Already connected to specified master");
  }
  call.worker().journal.Commit();
  failover.role().Follow(*primary, {.may_lose_data = is_order});
  failover.Wake();
  call.reply().Ok();
}

// Sets one option, or returns the error.
std::string SetReplicaOption(replication::ReplicaOptions& options, std::string_view name,
                             std::string_view value) {
  const std::int64_t number = ParseInteger(value).value_or(-1);
  if (name == "listening-port") {
    if (number < 0 || number > 65535) return std::string{kNotAnInteger};
    options.port = static_cast<int>(number);
  } else if (name == "ip-address") {
    if (!config::LooksLikeHost(value)) return "ERR REPLCONF ip-address is not a host";
    options.host = value;
  } else if (name == "capa") {
    options.takes_end_mark |= EqualsIgnoringCase(value, "eof");
    options.takes_new_id |= EqualsIgnoringCase(value, "psync2");
  } else if (name == "rdb-only") {
    if (number != 0 && number != 1) return std::string{kNotAnInteger};
    options.only_snapshot = number == 1;
  } else if (name != "version") {
    return fmt::format("ERR Unrecognized REPLCONF option: {}", name);
  }
  return "";
}

void ReplConf(Call& call) {
  if (call.args().size() % 2 == 0) return call.reply().Error(kSyntaxError);
  for (std::size_t i = 1; i < call.args().size(); i += 2) {
    const std::string name = ToLower(call.arg(i));
    if (name == "ack" || name == "getack") {  // Neither gets a reply.
      const auto offset = name == "ack" ? ParseInteger(call.arg(i + 1)) : std::nullopt;
      if (offset) call.services().replication.feed().Acknowledge(call.session(), *offset);
      return;
    }
    failover::Coordinator& failover = call.services().failover;
    if (name == "drain") {
      if (call.arg(i + 1) != "now" || !call.session().is_replica()) continue;
      failover.takeover().RequestDrain();
      return failover.Wake();
    }
    if (name == "capa" && call.arg(i + 1) == "was-replaced")
      failover.notices().OnFormerPrimaryFollowing();
    if (name == "is-self") {
      if (failover.guard().IsOwnToken(call.arg(i + 1))) continue;
      return call.reply().Error("ERR This is another server");
    }
    const std::string error = SetReplicaOption(
        replication::ReplicaSession::Of(call.session()).options(), name, call.arg(i + 1));
    if (!error.empty()) return call.reply().Error(error);
  }
  call.reply().Ok();
}

void AttachReplica(Call& call, const std::optional<replication::Mark>& psync) {
  if (call.session().is_replica()) return;
  replication::Replication& replication = call.services().replication;
  // A former primary must still be able to hand its last writes to a replica whose link was cut.
  const bool resumes = psync && replication.feed().CanContinue(*psync);
  if (replication.role().is_replica() && !replication.role().is_link_up() && !resumes) {
    return call.reply().Error("NOMASTERLINK Can't SYNC while not connected with my master");
  }
  if (replication.feed().Attach(call.session(), psync)) replication.snapshots().CheckNeed();
}

void Sync(Call& call) { AttachReplica(call, std::nullopt); }

void PSync(Call& call) {
  const std::optional<std::int64_t> next_byte = ReadInteger(call, call.arg(2));
  if (!next_byte) return;
  // FAILOVER ends so: the primary has stopped writes, and now asks to follow its replica.
  if (call.args().size() > 3 && EqualsIgnoringCase(call.arg(3), "failover")) {
    replication::Replication& replication = call.services().replication;
    if (!replication.role().is_replica()) {
      return call.reply().Error("ERR PSYNC FAILOVER can't be sent to a master.");
    }
    const std::optional<replication::Mark> own = replication.feed().mark();
    if (!own || own->id != call.arg(1)) {
      return call.reply().Error("ERR PSYNC FAILOVER replid must match my replid.");
    }
    Lead(call);
  }
  AttachReplica(call, {{std::string{call.arg(1)}, std::max<std::int64_t>(*next_byte, 0) - 1}});
}

void Wait(Call& call) {
  if (call.services().replication.role().is_replica()) {
    return call.reply().Error("ERR WAIT cannot be used with replica instances.");
  }
  const std::optional<std::int64_t> replicas = ReadInteger(call, call.arg(1));
  if (!replicas) return;
  const std::optional<std::int64_t> timeout_ms = ReadTimeout(call, call.arg(2));
  if (!timeout_ms) return;

  if (!call.worker().journal.empty()) return call.reply().Integer(0);  // They go out after EXEC.
  const auto deadline_ms = *timeout_ms == 0
                               ? std::nullopt
                               : std::optional(call.services().clock.SteadyMillis() + *timeout_ms);
  const bool may_wait = call.origin() == Origin::kClient && !call.session().is_replica();
  const std::optional<std::int64_t> count =
      call.services().replication.feed().Wait(call.session(), *replicas, deadline_ms, may_wait);
  if (count) call.reply().Integer(*count);
}

void Role(Call& call) {
  const replication::Role::Status role = call.services().replication.role().status();
  replication::FeedStatus feed = call.services().replication.feed().status();
  resp::Writer& reply = call.reply();
  if (role.primary) {
    constexpr std::string_view kStates[] = {"connect", "sync", "connected", "connect", "connect"};
    reply.Array(5);
    reply.Bulk("slave");
    reply.Bulk(role.primary->host);
    reply.Integer(role.primary->port);
    reply.Bulk(kStates[static_cast<int>(role.link.state)]);
    return reply.Integer(role.link.state == Link::State::kUp ? feed.end : -1);
  }
  std::erase_if(feed.replicas, [](const auto& replica) { return replica.state != "online"; });
  reply.Array(3);
  reply.Bulk("master");
  reply.Integer(feed.end);
  reply.Array(feed.replicas.size());
  for (const replication::ReplicaStatus& replica : feed.replicas) {
    reply.Array(3);
    reply.Bulk(replica.address.host);
    reply.Bulk(std::to_string(replica.address.port));
    reply.Bulk(std::to_string(replica.acknowledged));
  }
}

constexpr Flags kForReplicas = kAdmin | kNoScript | kNoMulti;

// clang-format off
constexpr Command kReplicationCommands[] = {
    {.name = "replicaof", .syntax = "<host port|NO ONE>", .arity = 3,
     .flags = kAdmin | kNoScript | kAllShards, .handler = ReplicaOf,
     .summary = "Follows a primary, whose data replaces this server's, or becomes one."},
    {.name = "slaveof", .syntax = "<host port|NO ONE>", .arity = 3,
     .flags = kAdmin | kNoScript | kAllShards, .handler = ReplicaOf,
     .summary = "The same as REPLICAOF."},
    {.name = "role", .arity = 1,
     .flags = kFast | kNoScript | kWhileLoading, .acl = acl::kAdmin | acl::kDangerous,
     .handler = Role,
     .summary = "Gives this server's role and offset, with its primary or its replicas."},
    {.name = "wait", .syntax = "numreplicas timeout", .arity = 3,
     .acl = acl::kConnection | acl::kBlocking, .handler = Wait,
     .summary = "Waits until that many replicas have every write so far, or for that many "
                "milliseconds (0 is for ever), and answers how many have."},
    {.name = "psync", .syntax = "id offset [FAILOVER]", .arity = -3,
     .flags = kForReplicas | kAllShards, .handler = PSync,
     .summary = "For replicas: goes on from that offset, or starts with a snapshot."},
    {.name = "sync", .arity = 1,
     .flags = kForReplicas, .handler = Sync,
     .summary = "For replicas and redis-cli --rdb: sends a snapshot, and then every change."},
    {.name = "replconf", .syntax = "[option value ...]", .arity = -1,
     .flags = kForReplicas | kAllowBusy, .handler = ReplConf,
     .summary = "For replicas: gives their options, and acknowledges offsets."},
};
// clang-format on

}  // namespace

Family ReplicationCommands() { return {"Replication", "server", 0, kReplicationCommands}; }

}  // namespace footfall::commands
