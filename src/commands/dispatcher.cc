#include "commands/dispatcher.h"

#include <algorithm>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "commands/arguments.h"
#include "storage/saver.h"

namespace footfall::commands {
namespace {

// Quick commands get through this many arguments in a few tens of microseconds.
constexpr std::size_t kArgumentsPerClockReading = 256;

constexpr std::string_view kCrossSlot = "CROSSSLOT Keys in request don't hash to the same slot";
constexpr std::string_view kSavesAreFailing =
    "MISCONF Writes are refused because the snapshot cannot be saved. The server's log has the "
    "cause; see also stop-writes-on-bgsave-error.";

// Redis quotes arguments as C strings.
std::string_view Excerpt(std::string_view text, std::size_t max_bytes) {
  return text.substr(0, std::min(max_bytes, text.find('\0')));
}

std::string UnknownCommand(resp::Arguments args) {
  constexpr std::size_t kMaxQuotedBytes = 128;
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

bool ArityFits(const Command& command, std::size_t words) {
  return command.arity >= 0 ? std::cmp_equal(words, command.arity)
                            : std::cmp_greater_equal(words, -command.arity);
}

bool SpansSlots(std::span<const keyspace::Key> keys) {
  return std::ranges::any_of(keys, [&](const auto& key) { return key.slot != keys[0].slot; });
}

keyspace::ShardSet ShardsFor(const Request& request) {
  keyspace::ShardSet shards = request.command.Is(kAllShards) ? keyspace::kAllShards : 0;
  for (const keyspace::Key& key : request.keys) shards |= keyspace::OnlyShard(key.shard());
  return shards;
}

}  // namespace

void Dispatcher::BeginBatch() {
  ReadClock();
  batch_started_us_ = now_us_;
}

void Dispatcher::Execute(Session& session, resp::Arguments args) {
  const Command* command = FindCommand(session, args);
  if (command == nullptr) return;
  const Request request = Prepare(*command, args);
  if (!Admit(session, request)) return;
  {
    const keyspace::ShardLock lock(services_.keyspace, ShardsFor(request));
    if (lock.waited()) ReadClock();
    Call call(request, session, services_, counters_, now_us_);
    command->handler(call);
  }
  counters_.commands.Add();
  arguments_since_reading_ += args.size();
  if (!command->Is(kFast) || arguments_since_reading_ > kArgumentsPerClockReading) ReadClock();
}

// Null if the request has been answered with an error.
const Command* Dispatcher::FindCommand(Session& session, resp::Arguments args) const {
  const Command* command = services_.table.Find(args[0]);
  if (command != nullptr && ArityFits(*command, args.size())) return command;
  if (command != nullptr) {
    session.reply.Error(WrongArity(command->name));
  } else if (LooksLikeHttp(args[0])) {
    session.state = Session::State::kClosing;
  } else {
    session.reply.Error(UnknownCommand(args));
  }
  return nullptr;
}

Request Dispatcher::Prepare(const Command& command, resp::Arguments args) {
  keys_.clear();
  if (const auto [first, last, step] = command.keys; first > 0) {
    const std::size_t end = (last < 0 ? args.size() + last : last) + 1;
    for (std::size_t i = first; i < end; i += step) {
      keys_.push_back(services_.keyspace.MakeKey(args[i]));
    }
  }
  elements_.clear();
  if (command.Is(kHashesElements)) {
    for (const std::string_view element : args.subspan(2)) elements_.push_back(hll::Hash(element));
  }
  return {command, args, keys_, elements_};
}

// False if the request has been answered with an error.
bool Dispatcher::Admit(Session& session, const Request& request) const {
  const config::Settings& settings = services_.settings;
  if (settings.check_slots && SpansSlots(request.keys)) {
    session.reply.Error(kCrossSlot);
    return false;
  }
  // PING fails too, so that health checks notice.
  if (services_.saver.failing() && settings.stop_writes_on_bgsave_error && !settings.save.empty() &&
      (request.command.Is(kWrite) || request.command.name == "ping")) {
    session.reply.Error(kSavesAreFailing);
    return false;
  }
  return true;
}

void Dispatcher::ReadClock() {
  now_us_ = services_.clock.NowMicros();
  arguments_since_reading_ = 0;
}

}  // namespace footfall::commands
