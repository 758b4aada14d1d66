#include "server/dispatch/script_host.h"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "server/dispatch/command_table.h"
#include "server/dispatch/invoke.h"
#include "server/dispatch/memory_limit.h"
#include "server/dispatch/permissions.h"
#include "server/dispatch/routing.h"

namespace footfall::dispatch {

ScriptHost::ScriptHost(dispatch::Call& eval, const scripting::Script& script)
    : eval_(eval), script_(script), callers_database_(eval.session().database) {
  if (!eval.keys().empty()) slot_ = eval.keys().front().slot();
}

ScriptHost::~ScriptHost() {
  eval_.session().database = callers_database_;
  if (busy_) eval_.services().busy_scripts.Remove(state_);
}

// Every command of a script comes here, so the calls are worth saving.
[[gnu::flatten]] void ScriptHost::Call(resp::Arguments args, resp::Writer& reply) {
  const std::size_t start = reply.buffer().size();
  Dispatch(args, reply);
  last_call_failed_ = reply.buffer().view()[start] == '-';
}

void ScriptHost::Dispatch(resp::Arguments args, resp::Writer& reply) {
  Worker& worker = eval_.worker();
  const Lookup lookup = worker.services.table.Resolve(args);
  if (lookup.outcome != Lookup::kFound) {
    return Reject(worker, lookup.command, reply,
                  lookup.outcome == Lookup::kWrongArity
                      ? "ERR Wrong number of args calling Redis command from script"
                      : "ERR Unknown Redis command called from script");
  }
  Request request(*lookup.command, args, eval_.session(), worker.services.keyspace,
                  eval_.keys().empty() ? nullptr : eval_.keys().data());
  if (const auto error = Refusal(request)) return Reject(worker, lookup.command, reply, *error);
  InvokeNested(request, eval_, Origin::kScript, reply);
}

std::optional<std::string> ScriptHost::Refusal(const Request& request) {
  const Command& command = request.command;
  if (command.Is(kNoScript)) return "ERR This Redis command is not allowed from script";
  if (const auto denial = CheckPermissions(request, eval_.worker(), Origin::kScript)) {
    return "ERR ACL failure in script: " + *denial;
  }
  if (command.Is(kWrite | kPublishes) && (script_.no_writes || eval_.command().Is(kReadOnly))) {
    return "ERR Write commands are not allowed from read-only scripts.";
  }
  if (!request.keys.empty() && !request.SpansSlots() &&
      Redirection(eval_.worker(), eval_.session(), request.keys[0].slot(), /*writes=*/false)) {
    return "ERR Script attempted to access a non local key in a cluster node";
  }
  if (const auto error = RefusalOfStaleRead(eval_.worker(), command)) return std::string{*error};
  if (eval_.settings().checks_slots() && !StaysInOneSlot(request)) {
    return "ERR Script attempted to access keys that do not hash to the same slot";
  }
  // The script's source was taken to prove that this cannot happen.
  if ((request.shards & ~eval_.held_shards()) != 0) {
    return "ERR Script attempted to access a key that is not in KEYS";
  }
  return command.Is(kWrite) ? RefusalOfWrite(command) : std::nullopt;
}

// Once a script has written it is let finish, so that it is never half applied.
std::optional<std::string> ScriptHost::RefusalOfWrite(const Command& command) {
  using State = BusyScripts::State;
  if (state_.load(std::memory_order_relaxed) == State::kWrote) return std::nullopt;
  if (auto error = WriteRefusal(eval_.worker())) return error;
  if (command.Is(kDenyOom) && eval_.worker().out_of_memory && !script_.allow_oom) {
    return std::string(kOutOfMemory);
  }
  State found = State::kClean;
  if (state_.compare_exchange_strong(found, State::kWrote)) return std::nullopt;
  return "ERR Script killed by user with SCRIPT KILL...";
}

bool ScriptHost::StaysInOneSlot(const Request& request) {
  if (request.keys.empty()) return true;
  if (!slot_) slot_ = request.keys[0].slot();
  // Redis Cluster lets a script without a shebang use any slot of the node.
  const bool may_cross =
      script_.allow_cross_slot_keys || (!script_.has_shebang && eval_.services().cluster.enabled());
  return !request.SpansSlots() && (may_cross || request.keys[0].slot() == slot_);
}

std::optional<bool> ScriptHost::MayCall(resp::Arguments args) {
  const Lookup lookup = eval_.services().table.Resolve(args);
  if (lookup.outcome != Lookup::kFound) return std::nullopt;
  const Request request(*lookup.command, args, eval_.session(), eval_.services().keyspace);
  return !FindForbidden(*eval_.session().user, request, eval_.worker());
}

bool ScriptHost::KeepRunning() {
  const std::int64_t limit_ms = eval_.settings().busy_reply_threshold;
  const std::int64_t now_ms = eval_.services().clock.SteadyMillis();
  if (!first_asked_ms_) first_asked_ms_ = now_ms;
  const std::int64_t elapsed_ms = now_ms - *first_asked_ms_;
  if (!busy_ && limit_ms > 0 && elapsed_ms >= limit_ms) {
    busy_ = true;
    eval_.services().busy_scripts.Add(state_);
    spdlog::warn("Script {} has run for {} ms. Clients get BUSY until it ends or is killed",
                 script_.sha, elapsed_ms);
  }
  if (busy_) eval_.worker().serve_others();
  return state_ != BusyScripts::State::kKilled;
}

}  // namespace footfall::dispatch
