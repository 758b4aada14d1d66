#include <utility>
#include <vector>

#include "base/check.h"
#include "server/commands/families.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/invoke.h"
#include "server/dispatch/permissions.h"
#include "server/dispatch/routing.h"
#include "server/dispatch/transaction.h"

namespace footfall::commands {

namespace {

void Multi(Call& call) {
  if (call.session().transaction) return call.reply().Error("ERR MULTI calls can not be nested");
  call.session().transaction.emplace();
  call.reply().Ok();
}

void Discard(Call& call) {
  if (!call.session().transaction) return call.reply().Error("ERR DISCARD without MULTI");
  EndTransaction(call.session());
  call.reply().Ok();
}

void LockQueuedAndWatched(Request& request, Worker& /*worker*/) {
  const Session& session = request.session;
  if (session.transaction) request.shards = session.transaction->shards | session.watch.shards();
}

void RunQueued(Call& exec, const std::vector<std::string>& words) {
  const Services& services = exec.services();
  Worker& worker = exec.worker();
  const std::vector<std::string_view> args(words.begin(), words.end());
  const Command* command = services.table.Resolve(args).command;
  FOOTFALL_CHECK(command != nullptr);  // It was found when it was queued.
  Request request(*command, args, exec.session(), services.keyspace);

  // An earlier command, or another client, may have changed either since this one was queued.
  worker.settings.Refresh();
  const auto denial = RefreshUser(exec.session(), services.users)
                          ? CheckPermissions(request, worker, Origin::kTransaction)
                          : "The user has been deleted";
  if (denial) return Reject(worker, &request.command, exec.reply(), "NOPERM " + *denial);
  InvokeNested(request, exec, Origin::kTransaction, exec.reply());
}

void Exec(Call& call) {
  Session& session = call.session();
  if (!session.transaction) return call.reply().Error("ERR EXEC without MULTI");
  const sessions::Transaction transaction = *std::move(session.transaction);
  const bool tripped = session.watch.Tripped(call.services().keyspace, call.context());
  EndTransaction(session);

  if (transaction.doomed) {
    return call.reply().Error("EXECABORT Transaction discarded because of previous errors.");
  }
  if (transaction.spans_slots && call.settings().checks_slots())
    return call.reply().Error(kCrossSlot);
  if (transaction.slot) {
    const auto moved = Redirection(call.worker(), session, *transaction.slot, transaction.writes);
    if (moved) return call.reply().Error(*moved);
  }
  if (tripped) return call.reply().NullArray();
  call.reply().Array(transaction.commands.size());
  for (const std::vector<std::string>& words : transaction.commands) RunQueued(call, words);
}

void Watch(Call& call) {
  Session& session = call.session();
  if (session.transaction) return call.reply().Error("ERR WATCH inside MULTI is not allowed");
  for (const keyspace::Key& key : call.keys()) {
    session.watch.Add(call.services().keyspace, session.database, key, call.context());
    if (session.CloseIfHoldingOver(call.settings().client_query_buffer_limit)) return;
  }
  call.reply().Ok();
}

void Unwatch(Call& call) {
  call.session().watch.Clear();
  call.reply().Ok();
}

// clang-format off
constexpr Command kTransactionCommands[] = {
    {.name = "multi", .arity = 1,
     .flags = kFast | kNoScript | kNotQueued | kAllowBusy, .handler = Multi,
     .summary = "Starts queueing commands for EXEC."},
    {.name = "exec", .arity = 1,
     .flags = kNoScript | kNotQueued | kRunsTransaction, .prepare = LockQueuedAndWatched,
     .handler = Exec,
     .summary = "Runs the queued commands at one instant, or none of them if one was refused or a "
                "watched key has changed."},
    {.name = "discard", .arity = 1,
     .flags = kFast | kNoScript | kNotQueued | kAllowBusy, .handler = Discard,
     .summary = "Drops the queued commands and the watched keys."},
    {.name = "watch", .syntax = "key [key ...]", .arity = -2,
     .flags = kFast | kNoScript | kNotQueued, .keys = kInspectsKeys, .handler = Watch,
     .summary = "Makes the next EXEC fail if any of the keys changes or expires before it."},
    {.name = "unwatch", .arity = 1,
     .flags = kFast | kNoScript | kAllowBusy, .handler = Unwatch,
     .summary = "Forgets the watched keys."},
};
// clang-format on

}  // namespace

Family TransactionCommands() {
  return {"Transactions", "transactions", acl::kTransaction, kTransactionCommands, kWhileLoading};
}

}  // namespace footfall::commands
