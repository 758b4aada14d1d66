#include "server/dispatch/dispatcher.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "data/persistence/persistence.h"
#include "server/dispatch/background_reads.h"
#include "server/dispatch/busy_scripts.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/confirmation.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/invoke.h"
#include "server/dispatch/long_read.h"
#include "server/dispatch/memory_limit.h"
#include "server/dispatch/pausing.h"
#include "server/dispatch/permissions.h"
#include "server/dispatch/routing.h"
#include "server/dispatch/transaction.h"
#include "server/replication/replication.h"
#include "server/sessions/broker.h"
#include "server/sessions/monitors.h"
#include "server/sessions/registry.h"

namespace footfall::dispatch {
namespace {

constexpr std::string_view kProtectedMode =
    "DENIED Footfall is in protected mode: the default user has no password, so only clients on "
    "this machine are served. Set requirepass, or turn protected-mode off.";

constexpr std::string_view kLoading = "LOADING Redis is loading the dataset in memory";

// Redis quotes arguments as C strings.
std::string_view Excerpt(std::string_view text, std::size_t max_bytes) {
  return text.substr(0, std::min(max_bytes, text.find('\0')));
}

[[gnu::noinline]] std::string LookupError(const Lookup& lookup, resp::Arguments args,
                                          const Services& services) {
  constexpr std::size_t kMaxQuotedBytes = 128;
  if (lookup.command != nullptr) {
    if (lookup.outcome == Lookup::kWrongArity) return WrongArity(lookup.command->name);
    if (lookup.command->name == "cluster" && !services.cluster.enabled())
      return std::string{kNotACluster};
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

// kWrite or kReadOnly, for a command that does nothing but use its keys, and has no exemption from
// any check. Otherwise 0.
Flags KindOfDataCommand(const Request& request) {
  constexpr Flags kSpecial = kRunsScript | kSentToEveryGroup | kAllowBusy | kWhileLoading |
                             kNotQueued | kWhileSubscribed | kNoAuth;
  const Flags flags = request.command.flags;
  return request.keys.empty() || (flags & kSpecial) != 0 ? 0 : flags & (kWrite | kReadOnly);
}

// A web page can make a browser post to this port, with commands in the body.
bool LooksLikeHttp(std::string_view name) {
  return EqualsIgnoringCase(name, "post") || EqualsIgnoringCase(name, "host:");
}

}  // namespace

void Dispatcher::Open(Session& session) {
  Admit(session);
  session.memory.emplace(worker_.services.statistics.client_buffers);
  worker_.services.clients.Add(session);
}

void Dispatcher::Admit(Session& session) {
  BeginBatch();
  BecomeDefaultUser(session, worker_.services.users);
  if (settings().protected_mode && !session.user->has_password() && !session.peer.is_local) {
    ++statistics().rejected_connections;
    Reject(worker_, nullptr, session.reply, kProtectedMode);
    session.state = Session::State::kClosing;
  }
}

void Dispatcher::Close(Session& session) {
  session.memory.reset();
  session.watch.Clear();
  worker_.services.broker.UnsubscribeAll(session);
  worker_.services.monitors.Remove(session);
  worker_.services.replication.feed().Forget(session);
  worker_.services.replication.pause().Forget(session);
  worker_.services.clients.Remove(session);
}

std::optional<std::string> Dispatcher::HealthProblem() {
  if (worker_.services.loading) return std::string{kLoading};
  if (auto error = DiskRefusal(worker_)) return error;
  if (worker_.services.busy_scripts.any()) return std::string{kBusy};
  if (IsOutOfMemory()) return std::string{kOutOfMemory};
  // NOREPLICAS is left out: replicas that wait for a healthy primary would never come.
  const replication::Role& role = worker_.services.replication.role();
  if (!role.is_replica() && role.fence() != replication::Fence::kNone) {
    return RefusalOfWriteByRole(worker_);
  }
  const auto stale = RefusalOfStaleRead(worker_, *worker_.services.table.Find("ping"));
  return stale ? std::optional(std::string{*stale}) : std::nullopt;
}

void Dispatcher::BeginBatch() {
  worker_.settings.Refresh();
  worker_.ReadClock();
}

bool Dispatcher::Execute(Session& session, resp::Arguments args) {
  cleared_ = 0;
  Resolved next;
  next.Assign(args, session, worker_.services);
  return Execute(session, next);
}

std::span<Resolved> Dispatcher::ReadAhead(const Session& session, std::string_view input) {
  cleared_ = 0;
  // A busy script may be one of the requests that were read last, further up the stack.
  if (worker_.services.busy_scripts.any()) return {};
  return lookahead_.Read(input, session, worker_);
}

// Every request comes here, so the calls are worth saving. What is rare is marked not to be
// inlined.
[[gnu::flatten]] bool Dispatcher::Execute(Session& session, Resolved& next) {
  using Replies = Session::Replies;
  const Replies earlier_replies = session.replies;
  if (earlier_replies == Replies::kSkipThis) session.replies = Replies::kOn;
  if (earlier_replies == Replies::kSkipNext) session.replies = Replies::kSkipThis;

  const std::size_t earlier_bytes = session.reply.buffer().size();
  const Outcome outcome = Dispatch(session, next);
  if (outcome == Outcome::kPaused) {
    session.replies = earlier_replies;
    return false;
  }
  if (session.muted()) session.reply.buffer().Truncate(earlier_bytes);
  if (outcome == Outcome::kAwaitsLog)
    session.unconfirmed.push_back({earlier_bytes, session.reply.buffer().size()});
  for (const sessions::Task& deliver : session.own_messages) deliver(session);
  session.own_messages.clear();
  return true;
}

bool Dispatcher::ConfirmWrites(Session& session, std::function<void()> done) {
  worker_.settings.Refresh();
  return dispatch::ConfirmWrites(worker_, session, std::move(done));
}

Dispatcher::Outcome Dispatcher::Dispatch(Session& session, Resolved& next) {
  const Flags kind = next.request ? KindOfDataCommand(*next.request) : 0;
  if (next.request && (cleared_ & kind) != 0) [[likely]] {
    session.last_command = next.request->command.name;
    return Run(session, *next.request);
  }

  const Flags cleared = std::exchange(cleared_, 0);
  const Services& services = worker_.services;
  worker_.settings.Refresh();
  const Lookup& lookup = next.lookup;
  if (!RefreshUser(session, services.users) ||
      (lookup.command == nullptr && LooksLikeHttp(next.args[0]))) {
    session.state = Session::State::kClosing;
    return Outcome::kAnswered;
  }
  if (!next.request) {
    Refuse(session, lookup.command, LookupError(lookup, next.args, services));
    return Outcome::kAnswered;
  }
  Request& request = *next.request;
  const Command& command = request.command;
  session.last_command = command.name;

  if (const auto error = Refusal(request)) {
    if (IsPaused() && is_event_loop_ && HoldIfSentOnTooSoon(*error, session, services))
      return Outcome::kPaused;
    Refuse(session, &command, *error);
    return Outcome::kAnswered;
  }
  if (session.transaction && !command.Is(kNotQueued)) {
    Enqueue(session, request);
    return Outcome::kAnswered;
  }
  if (kind != 0 && JudgesDataCommandsAlike(session)) cleared_ = cleared | kind;
  return Run(session, request);
}

// Whether Refusal looks at nothing of such a command but its kind.
bool Dispatcher::JudgesDataCommandsAlike(const Session& session) const {
  return session.user->unrestricted() && !settings().checks_slots() && settings().maxmemory == 0;
}

std::optional<std::string> Dispatcher::Refusal(const Request& request) {
  const Command& command = request.command;
  const Session& session = request.session;
  if (!session.authenticated && !command.Is(kNoAuth)) return "NOAUTH Authentication required.";
  if (session.transaction && command.Is(kNoMulti)) {
    return "ERR Command not allowed inside a transaction";
  }
  if (const auto denial = CheckPermissions(request, worker_, Origin::kClient)) {
    return "NOPERM " + *denial;
  }
  if (worker_.services.loading.load(std::memory_order_acquire)) [[unlikely]] {
    // PING fails, so that health checks notice.
    if (!command.Is(kWhileLoading) || command.name == "ping") return std::string(kLoading);
  }
  if (settings().checks_slots() && !request.keys.empty() && !FindsItsSeries(request)) {
    if (request.SpansSlots()) return std::string(kCrossSlot);
    const int slot = request.keys.front().slot();
    if (auto moved = Redirection(worker_, session, slot, command.Is(kWrite))) return moved;
  }
  if (auto error = RefusalForResources(request)) return error;
  // A script's flags have a say, so it is judged later.
  if (!settings().replica_serve_stale_data && !command.Is(kRunsScript)) [[unlikely]] {
    if (const auto error = RefusalOfStaleRead(worker_, command)) return std::string{*error};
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

std::optional<std::string> Dispatcher::RefusalForResources(const Request& request) {
  const Services& services = worker_.services;
  const Command& command = request.command;
  const auto& transaction = request.session.transaction;
  const bool commits = command.Is(kRunsTransaction) && transaction;

  if (command.Is(kSentToEveryGroup) && !transaction && services.cluster.enabled()) [[unlikely]] {
    return std::nullopt;  // Each primary judges for itself.
  }
  if (command.Is(kWrite) || (commits && transaction->writes)) {
    if (auto error = WriteRefusal(worker_)) return error;
  } else if (command.name == "ping") {  // So that health checks notice.
    if (auto error = DiskRefusal(worker_)) return error;
  }
  // While a script is busy, the verdict stays the one that it began with. A read leaves
  // eviction to writes and to the housekeeper, since that takes every lock.
  if (!services.busy_scripts.any() && (!command.Is(kReadOnly) || command.Is(kRunsScript))) {
    worker_.out_of_memory = IsOutOfMemory();
    if (worker_.out_of_memory && (command.Is(kDenyOom) || (commits && transaction->adds_data))) {
      return std::string(kOutOfMemory);
    }
  }
  return std::nullopt;
}

// It first evicts what it can. Nothing can be evicted in a pause, after which writes are judged.
bool Dispatcher::IsOutOfMemory() {
  const Services& services = worker_.services;
  return settings().maxmemory != 0 && !IsPaused() && !services.loading &&
         services.memory_limit.MakeRoom(services, settings(), worker_.journal) ==
             MemoryLimit::Outcome::kFull &&
         !services.busy_scripts.any();
}

[[gnu::noinline]] void Dispatcher::Refuse(Session& session, const Command* command,
                                          std::string_view error) {
  if (command != nullptr && command->Is(kRunsTransaction)) {
    EndTransaction(session);
    if (error.starts_with("ERR ")) error.remove_prefix(4);
    return Reject(worker_, command, session.reply,
                  fmt::format("EXECABORT Transaction discarded because of: {}", error));
  }
  if (session.transaction) session.transaction->doomed = true;
  Reject(worker_, command, session.reply, error);
}

bool Dispatcher::IsPaused() const {
  return worker_.services.replication.pause().scope() != replication::Pause::Scope::kNothing;
}

bool Dispatcher::FindsItsSeries(const Request& request) const {
  constexpr Flags kReadOfSeries = kReadOnly | kNamesSeries | kReadsDirectory;
  return (request.command.flags & kReadOfSeries) == kReadOfSeries && !request.session.transaction &&
         (forwards_reads_ || request.SpansSlots());
}

[[gnu::noinline]] void Dispatcher::RunLongRead(Session& session, const Request& request) {
  if (is_event_loop_ && worker_.services.background_reads != nullptr)
    return worker_.services.background_reads->Start(session, request);
  LongRead read(request, session, forwards_reads_);
  read.Finish(worker_);
  session.reply.Append(read.reply());
}

Dispatcher::Outcome Dispatcher::Run(Session& session, Request& request) {
  const Command& command = request.command;
  if (command.prepare != nullptr) command.prepare(request, worker_);

  // The busy script may be on this very thread, further up the stack.
  const BusyScripts& busy = worker_.services.busy_scripts;
  if (command.Is(kAllowBusy) && busy.any()) request.shards = 0;
  if (command.Is(kReadsDirectory)) {
    if (worker_.services.cluster.enabled() && FindsItsSeries(request)) request.shards = 0;
    worker_.services.keyspace.BuildDirectories(request.shards | request.ShardsOfKeys(),
                                               session.database, [&] { return busy.any(); });
  }
  const keyspace::ShardLock lock(worker_.services.keyspace, request.shards,
                                 [&] { return busy.any(); });
  if (lock.gave_up() && !command.Is(kAllowBusy)) {
    Refuse(session, &command, kBusy);
    return Outcome::kAnswered;
  }
  if (IsPaused() && is_event_loop_ && HoldIfPaused(request, session, worker_.services)) {
    return Outcome::kPaused;
  }
  // The slot may have left between the check and the locks.
  if (request.shards != 0 && !lock.gave_up() && !request.keys.empty() &&
      worker_.services.keyspace.IsForeign(request.keys.front().slot())) [[unlikely]] {
    const int slot = request.keys.front().slot();
    Refuse(session, &command, Redirection(worker_, session, slot, command.Is(kWrite)).value_or(""));
    return Outcome::kAnswered;
  }
  if (request.shards == 0 && command.Is(kReadsDirectory)) {
    RunLongRead(session, request);
    return Outcome::kAnswered;
  }
  if (lock.waited()) worker_.ReadClock();

  Call call(request, session, worker_);
  Invoke(call);
  // A command without locks has changed nothing, and the journal may be a busy script's.
  if (request.shards == 0 || lock.gave_up()) return Outcome::kAnswered;
  worker_.journal.Commit();
  // In this order: a write that finds the log off is covered by the sync that follows its start.
  const bool awaits_log =
      std::exchange(worker_.needs_log, false) && worker_.services.persistence.aof().on();
  return awaits_log ? Outcome::kAwaitsLog : Outcome::kAnswered;
}

}  // namespace footfall::dispatch
