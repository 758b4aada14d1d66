#include "server/dispatch/replayer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"
#include "formats/rdb/dump.h"
#include "server/cluster/membership.h"
#include "server/dispatch/call.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/other_type_commands.h"

namespace footfall::dispatch {
namespace {

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](auto each) { return EqualsIgnoringCase(word, each); });
}

// Redis logs a PFCOUNT that refreshed the cached count.
bool BelongsInLog(const Command& command) {
  return (command.Is(kWrite) && !command.name.starts_with("uv.")) ||
         IsOneOf(command.name, {"select", "pfcount", "publish", "script|load", "script|flush"});
}

bool Names(const Request& request, std::string_view reserved_key) {
  return request.names_reserved_key &&
         std::ranges::count(request.keys, reserved_key, &keyspace::Key::name) > 0;
}

bool MayChangePolicies(const Request& request) {
  if (request.command.Is(kAllShards)) return request.command.Is(kWrite);  // A flush or a swap.
  return Names(request, keyspace::kPoliciesKey);
}

// The slots that a server holds change only under every lock.
keyspace::ShardSet ShardsToReplay(const Request& request) {
  return Names(request, keyspace::kClusterKey) ? keyspace::kAllShards : request.shards;
}

}  // namespace

Replayer::Replayer(const Services& services)
    : worker_(services, counters_, [] {}), session_({}, [](const sessions::Task&) {}) {
  worker_.author = keyspace::Author::kServer;
  worker_.ReadClock();
}

void Replayer::BeginBatch() {
  worker_.settings.Refresh();
  worker_.ReadClock();
}

absl::StatusOr<keyspace::ShardSet> Replayer::ShardsOf(resp::Arguments args) const {
  if (FindTranslator(args) != nullptr) return keyspace::kAllShards;
  const absl::StatusOr<const Command*> command = Resolve(args);
  if (!command.ok()) return command.status();
  return ShardsToReplay(Request(**command, args, session_, worker_.services.keyspace));
}

bool Replayer::MayLeaveOut(const absl::Status& failure) const {
  return worker_.settings->skip_unsupported_types &&
         (absl::IsUnimplemented(failure) || absl::IsNotFound(failure));
}

bool Replayer::Knows(const CommandTable& table, std::string_view name) {
  return table.Find(name) != nullptr || HasTranslation(name);
}

absl::Status Replayer::Run(resp::Arguments args) {
  worker_.author = keyspace::Author::kServer;
  return Repeat(args, /*is_locked=*/false);
}

absl::Status Replayer::RunLocked(resp::Arguments args) {
  worker_.author = keyspace::Author::kPrimary;
  return Repeat(args, /*is_locked=*/true);
}

absl::Status Replayer::RunMoved(resp::Arguments args) {
  worker_.author = keyspace::Author::kServer;
  return RunHandler(args, /*is_locked=*/true);
}

absl::Status Replayer::Repeat(resp::Arguments args, bool is_locked) {
  if (args.size() > 3 && EqualsIgnoringCase(args[0], "set"))
    return RunHandler(WithoutConditions(args), is_locked);
  if (const Translator translator = FindTranslator(args))
    return RunTranslated(translator, args, is_locked);
  absl::Status status = RunHandler(args, is_locked);
  return MayLeaveOut(status) ? LeaveOut(args, std::move(status), is_locked) : status;
}

absl::Status Replayer::RunTranslated(Translator translator, resp::Arguments args, bool is_locked) {
  const keyspace::ShardLock lock(worker_.services.keyspace, is_locked ? 0 : keyspace::kAllShards);
  const keyspace::Database keys = StoredKeys();
  absl::Status status = translator(
      args, keys, [&](resp::Arguments words) { return RunHandler(words, /*is_locked=*/true); });
  session_.database = keys.index();
  return status;
}

// Returns `why`, unless leaving the command out could leave a string wrong.
absl::Status Replayer::LeaveOut(resp::Arguments args, absl::Status why, bool is_locked) {
  if (IsOfModule(args[0]) && args.size() > 1) {
    const keyspace::Key key = worker_.services.keyspace.MakeKey(args[1]);
    const keyspace::ShardLock lock(worker_.services.keyspace,
                                   is_locked ? 0 : keyspace::OnlyShard(key.shard()));
    if (StoredKeys().Open(key).exists())
      return Error("Footfall has no command {}, which changes the string {}", Quoted(args[0]),
                   Quoted(key.name));
  }
  const std::optional<std::string_view> replaced = KeyReplacedBy(args);
  if (!replaced) return why;
  const int own_database = session_.database;
  for (std::size_t i = 3; EqualsIgnoringCase(args[0], "copy") && i + 1 < args.size(); ++i) {
    if (EqualsIgnoringCase(args[i], "db"))
      RunHandler({{"SELECT", args[i + 1]}}, is_locked).IgnoreError();
  }
  RunHandler({{"DEL", *replaced}}, is_locked).IgnoreError();
  session_.database = own_database;
  return why;
}

keyspace::Database Replayer::StoredKeys() const {
  return {worker_.services.keyspace, session_.database, keyspace::Context{}.AsStored()};
}

absl::StatusOr<const Command*> Replayer::Resolve(resp::Arguments args) const {
  const Lookup lookup = worker_.services.table.Resolve(args);
  if (lookup.command == nullptr) {
    const std::string lack = fmt::format("Footfall has no command {}", Quoted(args[0]));
    if (IsForOtherType(args[0]) || IsOfModule(args[0])) return absl::UnimplementedError(lack);
    return Error("{}, and cannot leave it out, since it may change a string", lack);
  }
  const Command& command = *lookup.command;
  if (lookup.outcome != Lookup::kFound) return Error("{} has wrong arguments", Quoted(args[0]));
  if (!BelongsInLog(command)) {
    return Error("{} cannot be replayed; have Redis run BGREWRITEAOF first", Quoted(args[0]));
  }
  if (command.name == "select" && ParseInteger(args[1]) >= worker_.settings->databases) {
    return Error("SELECT {} needs more than the {} of the setting databases", args[1],
                 worker_.settings->databases);
  }
  if (command.name.starts_with("restore") && rdb::IsDumpOfOtherType(args[3])) {
    return absl::UnimplementedError(
        fmt::format("RESTORE of {} is not of a string", Quoted(args[1])));
  }
  return &command;
}

absl::Status Replayer::RunHandler(resp::Arguments args, bool is_locked) {
  const absl::StatusOr<const Command*> found = Resolve(args);
  if (!found.ok()) return found.status();
  const Command& command = **found;
  const Services& services = worker_.services;
  Request request(command, args, session_, services.keyspace);
  if (command.prepare != nullptr) command.prepare(request, worker_);
  const keyspace::ShardLock lock(services.keyspace, is_locked ? 0 : ShardsToReplay(request));
  Call call(request, session_, worker_);
  session_.reply.Clear();
  if (worker_.author == keyspace::Author::kPrimary &&
      (command.name == "del" || command.name == "unlink")) {
    for (const keyspace::Key& key : request.keys)
      services.catalogue.lifecycle().BeforeDeletionByPrimary(call.database(), key);
  }
  command.handler(call);
  if (MayChangePolicies(request)) FOOTFALL_RETURN_IF_ERROR(services.catalogue.ReloadPolicies());
  if (Names(request, keyspace::kClusterKey))
    FOOTFALL_RETURN_IF_ERROR(cluster::Membership(services.keyspace, services.cluster).Load());
  // These are only logged when they succeed, so their source was of another type.
  if (call.source_missing() && worker_.settings->skip_unsupported_types) {
    return absl::NotFoundError(fmt::format("{} found no key {}", Quoted(args[0]), Quoted(args[1])));
  }
  // Redis may have counted a damaged sketch that Footfall refuses to.
  if (!session_.reply.has_error_code() || command.Is(kReadOnly)) return absl::OkStatus();

  std::string_view error = session_.reply.buffer().view().substr(1);
  error = error.substr(0, error.find('\r'));
  return Error("{} failed with {}", Quoted(args[0]), Quoted(error));
}

}  // namespace footfall::dispatch
