#include <optional>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/failover/coordinator.h"

namespace footfall::commands {
namespace {

using failover::PlannedFailover;
using replication::Pause;

std::optional<PlannedFailover::Plan> ReadPlan(Call& call) {
  PlannedFailover::Plan plan;
  for (resp::Arguments rest = call.args().subspan(1); !rest.empty();) {
    if (EqualsIgnoringCase(rest[0], "timeout") && rest.size() >= 2 && !plan.timeout_ms) {
      plan.timeout_ms = ReadInteger(call, rest[1]);
      if (!plan.timeout_ms) return std::nullopt;
      if (*plan.timeout_ms <= 0) return Refuse(call, "ERR FAILOVER timeout must be greater than 0");
      rest = rest.subspan(2);
    } else if (EqualsIgnoringCase(rest[0], "to") && rest.size() >= 3 && !plan.target) {
      if (!ReadInteger(call, rest[2])) return std::nullopt;
      plan.target = config::Address::Parse(rest[1], rest[2]).value_or(config::Address());
      rest = rest.subspan(3);
    } else if (EqualsIgnoringCase(rest[0], "force") && !plan.force) {
      plan.force = true;
      rest = rest.subspan(1);
    } else {
      return Refuse(call, kSyntaxError);
    }
  }
  return plan;
}

void Failover(Call& call) {
  PlannedFailover& planned = call.services().failover.planned();
  call.worker().journal.Commit();  // The replica must have a transaction's earlier writes too.
  if (call.args().size() == 2 && EqualsIgnoringCase(call.arg(1), "abort")) {
    if (planned.state() == PlannedFailover::State::kNone)
      return call.reply().Error("ERR No failover in progress.");
    planned.Abort("a client has sent FAILOVER ABORT");
    return call.reply().Ok();
  }
  const std::optional<PlannedFailover::Plan> plan = ReadPlan(call);
  if (!plan) return;
  const absl::Status status = planned.Begin(*plan);
  if (!status.ok()) return call.reply().Error(Message(status));
  call.services().failover.Wake();
  call.reply().Ok();
}

void ClientPause(Call& call) {
  if (call.args().size() > 4) {
    return call.reply().Error(
        "ERR unknown subcommand or wrong number of arguments for 'pause'. Try CLIENT HELP.");
  }
  const std::string_view mode = call.args().size() == 4 ? call.arg(3) : "all";
  const bool is_all = EqualsIgnoringCase(mode, "all");
  if (!is_all && !EqualsIgnoringCase(mode, "write"))
    return call.reply().Error("ERR CLIENT PAUSE mode must be WRITE or ALL");
  const std::optional<std::int64_t> timeout_ms = ReadTimeout(call, call.arg(2));
  if (!timeout_ms) return;
  if (*timeout_ms > 0) {
    call.services().replication.BeginPause(Pause::Reason::kClientPause,
                                           {is_all ? Pause::Scope::kAll : Pause::Scope::kWrites,
                                            call.services().clock.SteadyMillis() + *timeout_ms});
  }
  call.reply().Ok();
}

void ClientUnpause(Call& call) {
  call.services().replication.EndPause(Pause::Reason::kClientPause);
  call.reply().Ok();
}

constexpr Flags kFailoverFlags = kAdmin | kNoScript | kAllShards;

// clang-format off
constexpr Command kFailoverCommands[] = {
    {.name = "failover", .syntax = "[TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]",
     .arity = -1, .flags = kFailoverFlags, .handler = Failover,
     .summary = "Pauses writes until a replica has them all, and then swaps roles with it."},
    {.name = "client|pause", .syntax = "milliseconds [WRITE|ALL]", .arity = -3,
     .flags = kFailoverFlags, .acl = acl::kConnection, .handler = ClientPause,
     .summary = "Makes clients' commands wait, or only their writes. Keys do not expire meanwhile."},
    {.name = "client|unpause", .arity = 2,
     .flags = kFailoverFlags, .acl = acl::kConnection, .handler = ClientUnpause,
     .summary = "Ends CLIENT PAUSE early."},
};
// clang-format on

}  // namespace

Family FailoverCommands() { return {"Failover", "server", 0, kFailoverCommands}; }

}  // namespace footfall::commands
