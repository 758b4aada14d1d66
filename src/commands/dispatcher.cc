#include "commands/dispatcher.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "clients/broker.h"
#include "clients/monitors.h"
#include "clients/registry.h"
#include "commands/arguments.h"
#include "commands/busy_scripts.h"
#include "commands/command_table.h"
#include "commands/invoke.h"
#include "commands/permissions.h"
#include "commands/transaction.h"

namespace footfall::commands {
namespace {

constexpr std::string_view kProtectedMode =
    "DENIED Footfall is in protected mode: the default user has no password, so only clients on "
    "this machine are served. Set requirepass, or turn protected-mode off.";

// Redis quotes arguments as C strings.
std::string_view Excerpt(std::string_view text, std::size_t max_bytes) {
  return text.substr(0, std::min(max_bytes, text.find('\0')));
}

std::string LookupError(const Lookup& lookup, resp::Arguments args) {
  constexpr std::size_t kMaxQuotedBytes = 128;
  if (lookup.outcome == Lookup::kWrongArity) return WrongArity(lookup.command->name);
  if (lookup.outcome == Lookup::kUnknownSubcommand) {
    return fmt::format("ERR unknown subcommand '{}'. Try {} HELP.",
                       Excerpt(args[1], kMaxQuotedBytes), ToUpper(args[0]));
  }
  std::string quoted;
  for (std::size_t i = 1; i < args.size() && quoted.size() < kMaxQuotedBytes; ++i) {
    quoted += fmt::format("'{}' ", Excerpt(args[i], kMaxQuotedBytes - quoted.size()));
  }
  return fmt::format("ERR unknown command '{}'{}{}", Excerpt(args[0], kMaxQuotedBytes),
                     quoted.empty() ? "" : ", with args beginning with: ", quoted);
}

// A web page can make a browser post to this port, with commands in the body.
bool LooksLikeHttp(std::string_view name) {
  return EqualsIgnoringCase(name, "post") || EqualsIgnoringCase(name, "host:");
}

}  // namespace

void Dispatcher::Open(Session& session) {
  BeginBatch();
  session.connected_ms = session.active_ms = now_ns() / 1'000'000;
  BecomeDefaultUser(session, worker_.services.users);
  worker_.services.clients.Add(session);
  if (settings().protected_mode && !session.user->has_password() && !session.peer.is_local) {
    ++statistics().rejected_connections;
    Reject(worker_, nullptr, session.reply, kProtectedMode);
    session.state = Session::State::kClosing;
  }
}

void Dispatcher::Close(Session& session) {
  session.watch.Clear();
  worker_.services.broker.UnsubscribeAll(session);
  worker_.services.monitors.Remove(session);
  worker_.services.clients.Remove(session);
}

void Dispatcher::BeginBatch() {
  worker_.settings.Refresh();
  worker_.ReadClock();
}

void Dispatcher::Execute(Session& session, resp::Arguments args) {
  using Replies = Session::Replies;
  if (session.replies == Replies::kSkipThis) session.replies = Replies::kOn;
  if (session.replies == Replies::kSkipNext) session.replies = Replies::kSkipThis;

  const std::size_t earlier_bytes = session.reply.buffer().size();
  Dispatch(session, args);
  if (session.muted()) session.reply.buffer().Truncate(earlier_bytes);
  for (const clients::Task& deliver : session.own_messages) deliver(session);
  session.own_messages.clear();
}

void Dispatcher::Dispatch(Session& session, resp::Arguments args) {
  const Services& services = worker_.services;
  worker_.settings.Refresh();
  const Lookup lookup = services.table.Resolve(args);
  if (!RefreshUser(session, services.users) ||
      (lookup.command == nullptr && LooksLikeHttp(args[0]))) {
    session.state = Session::State::kClosing;
    return;
  }
  if (lookup.outcome != Lookup::kFound) {
    return Refuse(session, lookup.command, LookupError(lookup, args));
  }
  const Command& command = *lookup.command;
  session.last_command = command.name;

  Request request(command, args, session, services.keyspace);
  if (const auto error = Refusal(request)) return Refuse(session, &command, *error);
  if (session.transaction && !command.Is(kNotQueued)) return Enqueue(session, request);
  Run(session, request);
}

std::optional<std::string> Dispatcher::Refusal(const Request& request) const {
  const Command& command = request.command;
  const Session& session = request.session;
  if (!session.authenticated && !command.Is(kNoAuth)) return "NOAUTH Authentication required.";
  if (session.transaction && command.Is(kNoMulti)) {
    return "ERR Command not allowed inside a transaction";
  }
  if (const auto denial = CheckPermissions(request, worker_, Origin::kClient)) {
    return "NOPERM " + *denial;
  }
  if (settings().check_slots && request.SpansSlots()) return std::string(kCrossSlot);

  if (const std::string_view error = WriteRefusal(worker_); !error.empty()) {
    const bool commits_writes =
        command.Is(kRunsTransaction) && session.transaction && session.transaction->writes;
    // PING fails too, so that health checks notice.
    if (command.Is(kWrite) || commits_writes || command.name == "ping") return std::string(error);
  }
  // In RESP2 a subscriber could not tell other replies from messages.
  if (session.subscription_count() > 0 && session.reply.protocol() == resp::Protocol::kResp2 &&
      !command.Is(kWhileSubscribed)) {
    return fmt::format(
        "ERR Can't execute '{}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
        "allowed in this context",
        command.name);
  }
  if (worker_.services.busy_scripts.any() && !command.Is(kAllowBusy)) return std::string(kBusy);
  return std::nullopt;
}

void Dispatcher::Refuse(Session& session, const Command* command, std::string_view error) {
  if (command != nullptr && command->Is(kRunsTransaction)) {
    EndTransaction(session);
    if (error.starts_with("ERR ")) error.remove_prefix(4);
    return Reject(worker_, command, session.reply,
                  fmt::format("EXECABORT Transaction discarded because of: {}", error));
  }
  if (session.transaction) session.transaction->doomed = true;
  Reject(worker_, command, session.reply, error);
}

void Dispatcher::Run(Session& session, Request& request) {
  const Command& command = request.command;
  if (command.prepare != nullptr) command.prepare(request, worker_);

  // The busy script may be on this very thread, further up the stack.
  const BusyScripts& busy = worker_.services.busy_scripts;
  if (command.Is(kAllowBusy) && busy.any()) request.shards = 0;
  const keyspace::ShardLock lock(worker_.services.keyspace, request.shards,
                                 [&] { return busy.any(); });
  if (lock.gave_up() && !command.Is(kAllowBusy)) return Refuse(session, &command, kBusy);
  if (lock.waited()) worker_.ReadClock();

  Call call(request, session, worker_);
  Invoke(call);
}

}  // namespace footfall::commands
