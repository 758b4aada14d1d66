#include <optional>
#include <string>
#include <utility>

#include "data/persistence/persistence.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/dispatch/invoke.h"
#include "server/dispatch/memory_limit.h"
#include "server/dispatch/routing.h"
#include "server/dispatch/script_host.h"
#include "server/scripting/cache.h"

namespace footfall::commands {
namespace {

using scripting::Engine;

constexpr std::size_t kFirstScriptKey = 3;
constexpr std::size_t kShaDigits = 40;
constexpr std::string_view kNoSuchScript = "NOSCRIPT No matching script. Please use EVAL.";

void UseScript(Request& request, const scripting::Script* script) {
  request.script = script;
  // Any other script might touch any key, so it takes every lock.
  if (script == nullptr || script->uses_only_declared_keys) request.shards = request.ShardsOfKeys();
  if (script == nullptr || !script->uses_series) return;
  // The shard of a series is not always that of a key with its name.
  for (const keyspace::Key& key : request.keys)
    request.shards |= keyspace::OnlyShard(keyspace::PlaceOfSeries(key.name).shard);
}

void CompileScript(Request& request, Worker& worker) {
  const auto script = worker.lua.Load(request.args[1], Engine::Origin::kEval);
  request.script_error = script.status();
  UseScript(request, script.value_or(nullptr));
}

void FindScript(Request& request, Worker& worker) {
  UseScript(request, worker.lua.Find(request.args[1]));
}

// A script's shebang says where it may run and whether it writes, so it can be refused at once.
std::optional<std::string> RefusalByShebang(const Call& call, const scripting::Script& script) {
  if (script.no_cluster && call.settings().cluster_enabled) {
    return "ERR Can not run script on cluster, 'no-cluster' flag is set.";
  }
  if (const auto error = RefusalOfStaleRead(call.worker(), call.command())) {
    if (!script.allow_stale) return std::string{*error};
  }
  if (!script.has_shebang || script.no_writes) return {};
  if (!call.keys().empty()) {
    const int slot = call.keys().front().slot();
    if (auto moved = Redirection(call.worker(), call.session(), slot, true)) return moved;
  }
  if (call.command().Is(kReadOnly)) {
    return "ERR Can not execute a script with write flag using *_ro command.";
  }
  if (call.worker().out_of_memory && !script.allow_oom) return std::string(kOutOfMemory);
  return WriteRefusal(call.worker());
}

void Eval(Call& call) {
  const std::optional<std::int64_t> key_count = ReadInteger(call, call.arg(2));
  if (!key_count) return;
  if (*key_count < 0) return call.reply().Error("ERR Number of keys can't be negative");
  const resp::Arguments words = call.args().subspan(kFirstScriptKey);
  if (std::cmp_greater(*key_count, words.size())) {
    return call.reply().Error("ERR Number of keys can't be greater than number of args");
  }

  const Request& request = call.request();
  if (!request.script_error.ok()) return call.reply().Error(Message(request.script_error));
  if (request.script == nullptr) return call.reply().Error(kNoSuchScript);
  if (const auto error = RefusalByShebang(call, *request.script)) return call.reply().Error(*error);

  ScriptHost host(call, *request.script);
  call.worker().lua.Run(*request.script, words.first(*key_count), words.subspan(*key_count), host,
                        call.reply());
  call.worker().counters.lua_bytes.store(call.worker().lua.memory_bytes(),
                                         std::memory_order_relaxed);
  if (host.last_call_failed()) call.MarkErrorAsPassedOn();
}

void EvalSha(Call& call) {
  if (call.arg(1).size() != kShaDigits) return call.reply().Error(kNoSuchScript);
  Eval(call);
}

// Clients load their scripts before they read, so a failed log does not hold these replies back.
void AwaitLogUnlessFailing(Call& call) {
  if (!call.services().persistence.aof().failing()) call.worker().needs_log = true;
}

// Scripts that come by EVAL alone are not stored: their text may have a visitor's id in it.
void ScriptLoad(Call& call) {
  const std::size_t pinned_before = call.services().scripts.pinned_count();
  const auto script = call.worker().lua.Load(call.arg(2), Engine::Origin::kScriptLoad);
  if (!script.ok()) return call.reply().Error(Message(script.status()));
  if (call.services().scripts.pinned_count() > pinned_before) call.LogAsSent();
  AwaitLogUnlessFailing(call);
  call.reply().Bulk((*script)->sha);
}

void ScriptExists(Call& call) {
  call.reply().Array(call.args().size() - 2);
  for (const std::string_view sha : call.args().subspan(2)) {
    call.reply().Integer(call.services().scripts.Contains(sha) ? 1 : 0);
  }
}

void ScriptFlush(Call& call) {
  if (!IsFlushMode(call.args().subspan(2))) {
    return call.reply().Error("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  }
  call.services().scripts.Flush();
  call.LogAsSent();
  AwaitLogUnlessFailing(call);
  call.reply().Ok();
}

// It asks for every lock, and so waits until any running script has ended or become busy.
void ScriptKill(Call& call) {
  switch (call.services().busy_scripts.Kill()) {
    case BusyScripts::KillResult::kNoneBusy:
      return call.reply().Error("NOTBUSY No scripts in execution right now.");
    case BusyScripts::KillResult::kKilled:
      return call.reply().Ok();
    case BusyScripts::KillResult::kUnkillable:
      return call.reply().Error(
          "UNKILLABLE Sorry the script already executed write commands against the dataset. Wait "
          "for it to end, or use SHUTDOWN NOSAVE.");
  }
}

constexpr Flags kEvalFlags = kRunsScript | kNoScript | kAllShards;
constexpr KeySpec kUpdatesCountedKeys = {kFirstScriptKey, 0, 1, acl::Access::kReadWrite};
constexpr KeySpec kReadsCountedKeys = {kFirstScriptKey, 0, 1, acl::Access::kRead};

// clang-format off
constexpr Command kScriptCommands[] = {
    {.name = "eval", .syntax = "script numkeys [key ...] [arg ...]", .arity = -3,
     .flags = kEvalFlags | kMayReplicate, .keys = kUpdatesCountedKeys, .prepare = CompileScript,
     .handler = Eval,
     .summary = "Runs a Lua script at one instant."},
    {.name = "evalsha", .syntax = "sha1 numkeys [key ...] [arg ...]", .arity = -3,
     .flags = kEvalFlags | kMayReplicate, .keys = kUpdatesCountedKeys, .prepare = FindScript,
     .handler = EvalSha,
     .summary = "Runs a script that the server has, by the SHA-1 of its source."},
    {.name = "eval_ro", .syntax = "script numkeys [key ...] [arg ...]", .arity = -3,
     .flags = kEvalFlags | kReadOnly, .keys = kReadsCountedKeys, .prepare = CompileScript,
     .handler = Eval,
     .summary = "EVAL for a script that may not write."},
    {.name = "evalsha_ro", .syntax = "sha1 numkeys [key ...] [arg ...]", .arity = -3,
     .flags = kEvalFlags | kReadOnly, .keys = kReadsCountedKeys, .prepare = FindScript,
     .handler = EvalSha,
     .summary = "EVALSHA for a script that may not write."},
    {.name = "script|load", .syntax = "script", .arity = 3,
     .flags = kNoScript | kAllShards | kMayReplicate, .handler = ScriptLoad,
     .summary = "Keeps a script for EVALSHA, also across restarts, and gives its SHA-1."},
    {.name = "script|exists", .syntax = "sha1 [sha1 ...]", .arity = -3,
     .flags = kNoScript, .handler = ScriptExists,
     .summary = "Answers which of the scripts the server has."},
    {.name = "script|flush", .syntax = "[ASYNC|SYNC]", .arity = -2,
     .flags = kNoScript | kAllShards | kMayReplicate, .handler = ScriptFlush,
     .summary = "Forgets every script."},
    {.name = "script|kill", .arity = 2,
     .flags = kNoScript | kAllowBusy | kAllShards, .handler = ScriptKill,
     .summary = "Stops a script that is over its time limit, unless it has written."},
};
// clang-format on

}  // namespace

Family ScriptCommands() { return {"Scripts", "scripting", acl::kScripting, kScriptCommands}; }

}  // namespace footfall::commands
