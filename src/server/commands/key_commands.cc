#include <algorithm>
#include <optional>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"

namespace footfall::commands {
namespace {

using keyspace::KeyHandle;

constexpr std::string_view kSameKey = "ERR source and destination objects are the same";
constexpr std::string_view kNoSuchKey = "ERR no such key";

void Del(Call& call) {
  const bool logs_each =
      call.logs() && std::ranges::any_of(call.keys(), [](const keyspace::Key& key) {
        return keyspace::RemovalCommand(key.name) != "DEL";
      });
  std::int64_t removed = 0;
  for (const keyspace::Key& name : call.keys()) {
    if (KeyHandle key = call.Open(name); key.exists()) {
      key.Remove();
      ++removed;
      if (logs_each) call.LogRemoval(name.name);
    }
  }
  if (removed > 0 && !logs_each) call.LogAsSent();
  call.reply().Integer(removed);
}

void Exists(Call& call) {
  call.reply().Integer(
      std::ranges::count_if(call.keys(), [&](const auto& key) { return call.Open(key).exists(); }));
}

void Type(Call& call) { call.reply().Simple(call.OpenFirstKey().exists() ? "string" : "none"); }

KeyHandle OpenSource(Call& call) {
  KeyHandle source = call.OpenFirstKey();
  if (!source.exists()) call.MarkSourceAsMissing();
  return source;
}

// The two must be different keys.
void Transfer(Call& call, KeyHandle& source, KeyHandle destination) {
  const std::int64_t deadline_ms = source.deadline_ms();
  // A day that is replaced is deleted first, so that its views are not taken for the new one's.
  if (destination.is_day()) destination.Remove();
  destination.SetCarryingDeadline(source.Remove(), deadline_ms);
  call.LogAsSent();
}

// Replies with whether it did.
void TransferIfMissing(Call& call, KeyHandle& source, const KeyHandle& destination) {
  const bool possible = source.exists() && !destination.exists();
  if (possible) Transfer(call, source, destination);
  call.reply().Integer(possible ? 1 : 0);
}

void Rename(Call& call) {
  KeyHandle source = OpenSource(call);
  if (!source.exists()) return call.reply().Error(kNoSuchKey);
  if (call.arg(1) != call.arg(2)) Transfer(call, source, call.Open(call.keys()[1]));
  call.reply().Ok();
}

void RenameNx(Call& call) {
  KeyHandle source = OpenSource(call);
  if (!source.exists()) return call.reply().Error(kNoSuchKey);
  TransferIfMissing(call, source, call.Open(call.keys()[1]));
}

void Move(Call& call) {
  if (RefuseInCluster(call, "MOVE")) return;
  const std::optional<int> database = ReadDatabase(call, call.arg(2));
  if (!database) return;
  if (*database == call.session().database) return call.reply().Error(kSameKey);
  KeyHandle source = OpenSource(call);
  TransferIfMissing(call, source, call.database(*database).Open(call.keys()[0]));
}

void Copy(Call& call) {
  std::optional<int> database = call.session().database;
  bool replace = false;
  for (std::size_t i = 3; i < call.args().size(); ++i) {
    if (EqualsIgnoringCase(call.arg(i), "replace")) {
      replace = true;
    } else if (EqualsIgnoringCase(call.arg(i), "db") && i + 1 < call.args().size()) {
      database = ReadDatabase(call, call.arg(++i));
      if (!database) return;
      if (*database != 0 && RefuseInCluster(call, "Copying to another database")) return;
    } else {
      return call.reply().Error(kSyntaxError);
    }
  }
  if (*database == call.session().database && call.arg(1) == call.arg(2)) {
    return call.reply().Error(kSameKey);
  }

  const KeyHandle source = OpenSource(call);
  KeyHandle destination = call.database(*database).Open(call.keys()[1]);
  if (!source.exists() || (destination.exists() && !replace)) return call.reply().Integer(0);
  destination.SetCarryingDeadline(source.value(), source.deadline_ms());
  call.LogAsSent();
  call.reply().Integer(1);
}

constexpr KeySpec kMovesKey = {1, 2, 1, acl::Access::kReadWrite, acl::Access::kWrite};
constexpr KeySpec kCopiesKey = {1, 2, 1, acl::Access::kRead, acl::Access::kWrite};

// clang-format off
constexpr Command kKeyCommands[] = {
    {.name = "del", .syntax = "key [key ...]", .arity = -2,
     .flags = kWrite, .keys = kWritesKeys, .handler = Del,
     .summary = "Deletes keys and answers how many there were."},
    {.name = "unlink", .syntax = "key [key ...]", .arity = -2,
     .flags = kWrite | kFast, .keys = kWritesKeys, .handler = Del,
     .summary = "The same as DEL."},
    {.name = "exists", .syntax = "key [key ...]", .arity = -2,
     .flags = kReadOnly | kFast | kNoTouch, .keys = kInspectsKeys, .handler = Exists,
     .summary = "Answers how many of the keys exist."},
    {.name = "touch", .syntax = "key [key ...]", .arity = -2,
     .flags = kReadOnly | kFast, .keys = kInspectsKeys, .handler = Exists,
     .summary = "EXISTS, but it counts as a use of the keys."},
    {.name = "type", .syntax = "key", .arity = 2,
     .flags = kReadOnly | kFast | kNoTouch, .keys = kInspectsKey, .handler = Type,
     .summary = "Answers string, for sketches and counters too, or none."},
    {.name = "rename", .syntax = "key newkey", .arity = 3,
     .flags = kWrite, .keys = kMovesKey, .handler = Rename,
     .summary = "Renames a key with its deadline, replacing any key of the new name."},
    {.name = "renamenx", .syntax = "key newkey", .arity = 3,
     .flags = kWrite | kFast, .keys = kMovesKey, .handler = RenameNx,
     .summary = "Renames a key if the new name is free."},
    {.name = "copy", .syntax = "source destination [DB database] [REPLACE]", .arity = -3,
     .flags = kWrite | kDenyOom, .keys = kCopiesKey, .handler = Copy,
     .summary = "Copies a key with its deadline."},
    {.name = "move", .syntax = "key database", .arity = 3,
     .flags = kWrite | kFast, .keys = kUpdatesKey, .handler = Move,
     .summary = "Moves a key to another database if its name is free there."},
};
// clang-format on

}  // namespace

Family KeyCommands() { return {"Keys", "generic", acl::kKeyspace, kKeyCommands}; }

}  // namespace footfall::commands
