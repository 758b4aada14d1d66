#include "server/dispatch/replayer.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "base/numbers.h"
#include "base/text.h"
#include "server/dispatch/call.h"
#include "server/dispatch/command_table.h"

namespace footfall::dispatch {
namespace {

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](auto each) { return EqualsIgnoringCase(word, each); });
}

// Redis's commands that Footfall translates, and does not offer to clients.
bool IsOnlyReplayed(std::string_view name) { return IsOneOf(name, {"msetex", "delex"}); }

// Redis logs a PFCOUNT that refreshed the cached count.
bool BelongsInLog(const Command& command) {
  return (command.Is(kWrite) && !command.name.starts_with("uv.")) ||
         IsOneOf(command.name, {"select", "pfcount", "publish", "script|load", "script|flush"});
}

bool MayChangePolicies(const Request& request) {
  if (request.command.Is(kAllShards)) return request.command.Is(kWrite);  // A flush or a swap.
  return request.names_reserved_key &&
         std::ranges::count(request.keys, keyspace::kPoliciesKey, &keyspace::Key::name) > 0;
}

// A command is only logged if its condition held, and Redis has conditions that Footfall lacks.
void AppendAllButConditions(resp::Arguments options, std::vector<std::string_view>& words) {
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (IsOneOf(options[i], {"ifeq", "ifne", "ifdeq", "ifdne"})) {
      ++i;
    } else if (!IsOneOf(options[i], {"nx", "xx"})) {
      words.push_back(options[i]);
    }
  }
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
  if (IsOnlyReplayed(args[0])) return keyspace::kAllShards;
  const absl::StatusOr<const Command*> command = Resolve(args);
  if (!command.ok()) return command.status();
  return Request(**command, args, session_, worker_.services.keyspace).shards;
}

bool Replayer::MayLeaveOut(const absl::Status& failure) const {
  return worker_.settings->skip_unsupported_types &&
         (absl::IsUnimplemented(failure) || absl::IsNotFound(failure));
}

bool Replayer::Knows(const CommandTable& table, std::string_view name) {
  return table.Find(name) != nullptr || IsOnlyReplayed(name);
}

absl::Status Replayer::Translate(resp::Arguments args, bool is_locked) {
  if (args.size() > 3 && EqualsIgnoringCase(args[0], "set")) {
    std::vector<std::string_view> words(args.begin(), args.begin() + 3);
    AppendAllButConditions(args.subspan(3), words);
    return RunHandler(words, is_locked);
  }
  if (args.size() > 3 && EqualsIgnoringCase(args[0], "msetex")) return RunMSetEx(args, is_locked);
  if (args.size() > 1 && EqualsIgnoringCase(args[0], "delex")) {
    return RunHandler({{"DEL", args[1]}}, is_locked);
  }
  absl::Status status = RunHandler(args, is_locked);
  if (MayLeaveOut(status)) RemoveOverwritten(args, is_locked);
  return status;
}

// A key of another type has taken the place of any string under that name.
void Replayer::RemoveOverwritten(resp::Arguments args, bool is_locked) {
  const std::size_t target = IsOneOf(args[0], {"rename", "copy"}) ? 2 : 1;
  if (args.size() <= target || !IsOneOf(args[0], {"rename", "copy", "restore"})) return;
  const int own_database = session_.database;
  for (std::size_t i = 3; target == 2 && i + 1 < args.size(); ++i) {
    if (EqualsIgnoringCase(args[i], "db"))
      RunHandler({{"SELECT", args[i + 1]}}, is_locked).IgnoreError();
  }
  RunHandler({{"DEL", args[target]}}, is_locked).IgnoreError();
  session_.database = own_database;
}

// MSETEX count key value [key value ...] [option ...]
absl::Status Replayer::RunMSetEx(resp::Arguments args, bool is_locked) {
  const std::int64_t count = ParseInteger(args[1]).value_or(0);
  if (count < 1 || std::cmp_greater(count, args.size() / 2 - 1)) {
    return Error("MSETEX has no {} keys", Quoted(args[1]));
  }
  const resp::Arguments pairs = args.subspan(2, 2 * count);
  std::vector<std::string_view> words = {"SET", "", ""};
  AppendAllButConditions(args.subspan(2 + pairs.size()), words);
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    std::ranges::copy(pairs.subspan(i, 2), words.begin() + 1);
    FOOTFALL_RETURN_IF_ERROR(RunHandler(words, is_locked));
  }
  return absl::OkStatus();
}

absl::StatusOr<const Command*> Replayer::Resolve(resp::Arguments args) const {
  const Lookup lookup = worker_.services.table.Resolve(args);
  if (lookup.command == nullptr) {
    return absl::UnimplementedError(fmt::format("Footfall has no command {}", Quoted(args[0])));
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
  // A payload starts with its type, and 0 is a string.
  if (command.name == "restore" && !args[3].starts_with('\0')) {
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
  const keyspace::ShardLock lock(services.keyspace, is_locked ? 0 : request.shards);
  Call call(request, session_, worker_);
  session_.reply.Clear();
  worker_.author = is_locked ? keyspace::Author::kPrimary : keyspace::Author::kServer;
  if (is_locked && (command.name == "del" || command.name == "unlink")) {
    for (const keyspace::Key& key : request.keys)
      services.catalogue.lifecycle().BeforeDeletionByPrimary(call.database(), key);
  }
  command.handler(call);
  if (MayChangePolicies(request)) FOOTFALL_RETURN_IF_ERROR(services.catalogue.ReloadPolicies());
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
