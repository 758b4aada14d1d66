#include <chrono>
#include <optional>
#include <thread>
#include <vector>

#include "base/numbers.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/commands/info_command.h"
#include "server/dispatch/permissions.h"
#include "server/dispatch/slow_log.h"
#include "server/migration/coordinator.h"
#include "server/sessions/monitors.h"

namespace footfall::commands {
namespace {

void SlowLogGet(Call& call) {
  if (call.args().size() > 3) return call.reply().Error(WrongArity(call.command().name));
  const std::int64_t count = call.args().size() == 3 ? ParseInteger(call.arg(2)).value_or(-2) : 10;
  if (count < -1) return call.reply().Error("ERR count should be greater than or equal to -1");

  resp::Writer& reply = call.reply();
  const auto entries = call.services().slow_log.Latest(count == -1 ? SIZE_MAX : count);
  reply.Array(entries.size());
  for (const SlowLog::Entry& entry : entries) {
    reply.Array(6);
    reply.Integer(entry.id);
    reply.Integer(entry.unix_seconds);
    reply.Integer(entry.duration_us);
    reply.Strings(entry.words);
    reply.Bulk(entry.client_address);
    reply.Bulk(entry.client_name);
  }
}

void SlowLogLen(Call& call) {
  call.reply().Integer(static_cast<std::int64_t>(call.services().slow_log.size()));
}

void SlowLogReset(Call& call) {
  call.services().slow_log.Clear();
  call.reply().Ok();
}

// Redis's answer while its latency monitor is off, as it is by default.
void LatencyLatest(Call& call) { call.reply().Array(0); }

void Monitor(Call& call) {
  call.services().monitors.Add(call.session());
  call.reply().Ok();
}

template <void (*Handler)(Call&)>
void IfDebugEnabled(Call& call) {
  if (IsPermitted(call.settings().enable_debug_command, call.session())) return Handler(call);
  call.reply().Error(
      "ERR DEBUG command not allowed. The setting enable-debug-command, which is read at the "
      "start, can allow it.");
}

void DebugSleep(Call& call) {
  constexpr long double kLongestSeconds = 86400;
  const std::optional<long double> seconds = ParseFloat(call.arg(2));
  if (!seconds || *seconds < 0 || *seconds > kLongestSeconds) {
    return call.reply().Error("ERR value is not a valid float");
  }
  std::this_thread::sleep_for(std::chrono::duration<long double>(*seconds));
  call.reply().Ok();
}

void DebugSetActiveExpire(Call& call) {
  const std::optional<std::int64_t> on = ReadInteger(call, call.arg(2));
  if (!on) return;
  call.services().keyspace.set_active_expiry(*on != 0);
  call.reply().Ok();
}

void DebugHoldMove(Call& call) {
  using migration::kStepNames;
  const auto* step = std::ranges::find(kStepNames, call.arg(2));
  if (step == std::end(kStepNames)) return call.reply().Error(kSyntaxError);
  if (migration::Coordinator* moves = call.services().migration)
    moves->HoldMovesAt(static_cast<migration::Step>(step - kStepNames));
  call.reply().Ok();
}

// clang-format off
constexpr Command kDiagnosticCommands[] = {
    {.name = "info", .syntax = "[section ...]", .arity = -1,
     .flags = kAllShards | kWhileLoading, .acl = acl::kDangerous, .handler = Info,
     .summary = "Describes the server, with Redis's section and field names."},
    {.name = "slowlog|get", .syntax = "[count]", .arity = -2,
     .flags = kAdmin, .handler = SlowLogGet,
     .summary = "Gives the latest slow commands: 10, or that many, or all for -1."},
    {.name = "slowlog|len", .arity = 2,
     .flags = kAdmin, .handler = SlowLogLen,
     .summary = "Gives the number of slow commands that are kept."},
    {.name = "slowlog|reset", .arity = 2,
     .flags = kAdmin, .handler = SlowLogReset,
     .summary = "Forgets the slow commands."},
    {.name = "latency|latest", .arity = 2,
     .flags = kAdmin, .handler = LatencyLatest,
     .summary = "Lists no events, as there is no latency monitor. Exporters ask for it."},
    {.name = "monitor", .arity = 1,
     .flags = kAdmin | kNoScript | kNoMulti, .handler = Monitor,
     .summary = "Shows every command from now on, visitor ids included, until RESET."},
    {.name = "debug|sleep", .syntax = "seconds", .arity = 3,
     .flags = kAdmin | kNoScript | kAllShards, .handler = IfDebugEnabled<DebugSleep>,
     .summary = "Holds every lock for a while. Needs enable-debug-command."},
    {.name = "debug|set-active-expire", .syntax = "enabled", .arity = 3,
     .flags = kAdmin | kNoScript, .handler = IfDebugEnabled<DebugSetActiveExpire>,
     .summary = "With 0, leaves expired keys until they are asked for. Needs enable-debug-command."},
    {.name = "debug|hold-move", .syntax = "step", .arity = 3,
     .flags = kAdmin | kNoScript, .handler = IfDebugEnabled<DebugHoldMove>,
     .summary = "Has a move of slots wait at that step, until it is set to ended. Needs "
                "enable-debug-command."},
};
// clang-format on

}  // namespace

Family DiagnosticCommands() { return {"Diagnosis", "server", 0, kDiagnosticCommands}; }

}  // namespace footfall::commands
