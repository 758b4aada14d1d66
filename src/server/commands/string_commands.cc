#include <algorithm>
#include <optional>
#include <string>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/effects.h"
#include "server/commands/families.h"

namespace footfall::commands {
namespace {

using keyspace::KeyHandle;
using keyspace::kNoDeadline;
using keyspace::Value;

// An option of SET or GETEX. Those of one group exclude each other, but may be repeated.
struct StringOption {
  enum Group { kCondition, kReply, kLifetime };

  std::string_view name;
  Group group;
  std::optional<TimeFormat> time;  // Set if a time follows.
};

constexpr StringOption kSetOptions[] = {
    {"nx", StringOption::kCondition},
    {"xx", StringOption::kCondition},
    {"get", StringOption::kReply},
    {"keepttl", StringOption::kLifetime},
    {"ex", StringOption::kLifetime, kSeconds},
    {"px", StringOption::kLifetime, kMilliseconds},
    {"exat", StringOption::kLifetime, kUnixSeconds},
    {"pxat", StringOption::kLifetime, kUnixMilliseconds},
};

constexpr StringOption kGetExOptions[] = {
    {"persist", StringOption::kLifetime},
    {"ex", StringOption::kLifetime, kSeconds},
    {"px", StringOption::kLifetime, kMilliseconds},
    {"exat", StringOption::kLifetime, kUnixSeconds},
    {"pxat", StringOption::kLifetime, kUnixMilliseconds},
};

class ChosenOptions {
 public:
  // False on a syntax error.
  bool Parse(resp::Arguments words, std::span<const StringOption> known) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      const auto option = std::ranges::find_if(
          known, [&](const StringOption& each) { return EqualsIgnoringCase(each.name, words[i]); });
      if (option == known.end()) return false;
      const StringOption*& chosen = by_group_[option->group];
      if (chosen != nullptr && chosen != &*option) return false;
      chosen = &*option;
      if (option->time && ++i == words.size()) return false;
      if (option->time) time_ = words[i];
    }
    return true;
  }

  bool Has(std::string_view name) const {
    return std::ranges::any_of(by_group_, [&](auto* each) { return each && each->name == name; });
  }

  // kNoDeadline if no time was given. Empty if it has replied with an error.
  std::optional<std::int64_t> ReadDeadline(Call& call) const {
    const StringOption* lifetime = by_group_[StringOption::kLifetime];
    if (lifetime == nullptr || !lifetime->time) return kNoDeadline;
    return ReadPositiveDeadline(call, time_, *lifetime->time);
  }

 private:
  std::array<const StringOption*, 3> by_group_{};
  std::string_view time_;
};

void Store(Call& call, KeyHandle& key, std::string_view bytes, std::int64_t deadline_ms) {
  key.Set(Value::FromBytes(bytes), deadline_ms);
  LogValue(call, key, bytes);
}

void Get(Call& call) { call.ReplyWithValue(call.OpenFirstKey()); }

void GetDel(Call& call) {
  KeyHandle key = call.OpenFirstKey();
  call.ReplyWithValue(key);
  if (!key.exists()) return;
  key.Remove();
  call.LogRemoval(key.name());
}

void GetEx(Call& call) {
  ChosenOptions options;
  if (!options.Parse(call.args().subspan(2), kGetExOptions))
    return call.reply().Error(kSyntaxError);
  KeyHandle key = call.OpenFirstKey();
  if (!key.exists()) return call.reply().Null();
  const std::optional<std::int64_t> deadline_ms = options.ReadDeadline(call);
  if (!deadline_ms) return;

  call.ReplyWithValue(key);
  if (*deadline_ms != kNoDeadline) {
    key.ExpireAt(*deadline_ms);
  } else if (!options.Has("persist") || !key.Persist()) {
    return;
  }
  LogDeadline(call, key);
}

void GetSet(Call& call) {
  KeyHandle key = call.OpenFirstKey();
  call.ReplyWithValue(key);
  Store(call, key, call.arg(2), kNoDeadline);
}

void Set(Call& call) {
  ChosenOptions options;
  if (!options.Parse(call.args().subspan(3), kSetOptions)) return call.reply().Error(kSyntaxError);
  const std::optional<std::int64_t> deadline_ms = options.ReadDeadline(call);
  if (!deadline_ms) return;

  KeyHandle key = call.OpenFirstKey();
  const bool allowed = !options.Has(key.exists() ? "nx" : "xx");
  if (options.Has("get")) {
    call.ReplyWithValue(key);
  } else if (allowed) {
    call.reply().Ok();
  } else {
    call.reply().Null();
  }
  if (!allowed) return;
  if (!options.Has("keepttl")) return Store(call, key, call.arg(2), *deadline_ms);
  key.SetKeepingDeadline(Value::FromBytes(call.arg(2)));
  LogValueKeepingDeadline(call, key);
}

template <const TimeFormat& Format>
void SetEx(Call& call) {
  const std::optional<std::int64_t> deadline_ms = ReadPositiveDeadline(call, call.arg(2), Format);
  if (!deadline_ms) return;
  KeyHandle key = call.OpenFirstKey();
  Store(call, key, call.arg(3), *deadline_ms);
  call.reply().Ok();
}

void MGet(Call& call) {
  call.reply().Array(call.keys().size());
  for (const keyspace::Key& key : call.keys()) call.ReplyWithValue(call.Open(key));
}

void SetPairs(Call& call) {
  for (std::size_t i = 0; i < call.keys().size(); ++i) {
    call.Open(call.keys()[i]).Set(Value::FromBytes(call.arg(2 + 2 * i)), kNoDeadline);
  }
  call.LogAsSent();
}

void MSet(Call& call) {
  if (call.args().size() % 2 == 0) return call.reply().Error(WrongArity(call.command().name));
  SetPairs(call);
  call.reply().Ok();
}

// SETNX is the case of one pair.
void MSetNx(Call& call) {
  if (call.args().size() % 2 == 0) return call.reply().Error(WrongArity(call.command().name));
  const bool all_new =
      std::ranges::none_of(call.keys(), [&](const auto& key) { return call.Open(key).exists(); });
  if (all_new) SetPairs(call);
  call.reply().Integer(all_new ? 1 : 0);
}

std::int64_t LengthOf(const KeyHandle& key) {
  return key.exists() ? static_cast<std::int64_t>(key.value().size()) : 0;
}

void StrLen(Call& call) { call.reply().Integer(LengthOf(call.OpenFirstKey())); }

// Writes into the string, creating it if need be, and replies with its new length.
void WriteAt(Call& call, KeyHandle& key, std::size_t offset, std::string_view bytes) {
  if (offset + bytes.size() > call.max_string_bytes()) {
    return call.reply().Error("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
  }
  if (!key.exists()) key.Set(Value::FromBytes(""), kNoDeadline);
  // In a replay, a sketch may have another cached count or encoding, and so other bytes.
  const bool was_sketch = key.value().sketch() != nullptr;
  key.Modify([&](Value& value) { value.Write(offset, bytes); });
  was_sketch ? LogValueKeepingDeadline(call, key) : call.LogAsSent();
  call.reply().Integer(LengthOf(key));
}

void Append(Call& call) {
  KeyHandle key = call.OpenFirstKey();
  WriteAt(call, key, LengthOf(key), call.arg(2));
}

void SetRange(Call& call) {
  const std::optional<std::int64_t> offset = ReadInteger(call, call.arg(2));
  if (!offset) return;
  if (*offset < 0) return call.reply().Error("ERR offset is out of range");
  KeyHandle key = call.OpenFirstKey();
  if (call.arg(3).empty()) return call.reply().Integer(LengthOf(key));
  WriteAt(call, key, *offset, call.arg(3));
}

// Both ends are included. A negative one counts from the end, and stops at the first byte.
std::string_view Slice(std::string_view text, std::int64_t first, std::int64_t last) {
  if (first < 0 && last < first) return {};
  const auto size = static_cast<std::int64_t>(text.size());
  if (first < 0) first = std::max<std::int64_t>(first + size, 0);
  if (last < 0) last = std::max<std::int64_t>(last + size, 0);
  last = std::min(last, size - 1);
  return first > last ? std::string_view() : text.substr(first, last - first + 1);
}

void GetRange(Call& call) {
  const std::optional<std::int64_t> first = ReadInteger(call, call.arg(2));
  if (!first) return;
  const std::optional<std::int64_t> last = ReadInteger(call, call.arg(3));
  if (!last) return;
  const KeyHandle key = call.OpenFirstKey();
  std::string scratch;
  call.reply().Bulk(key.exists() ? Slice(key.value().View(scratch), *first, *last) : "");
}

constexpr KeySpec kKeysAndValues = {1, -1, 2, acl::Access::kWrite};

// clang-format off
constexpr Command kStringCommands[] = {
    {.name = "get", .syntax = "key", .arity = 2,
     .flags = kReadOnly | kFast, .keys = kReadsKey, .handler = Get,
     .summary = "Gives a key's string. For a sketch, that is Redis's bytes."},
    {.name = "getdel", .syntax = "key", .arity = 2,
     .flags = kWrite | kFast, .keys = kUpdatesKey, .handler = GetDel,
     .summary = "Gives a key's string and deletes the key."},
    {.name = "getex",
     .syntax = "key [EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds|PERSIST]",
     .arity = -2, .flags = kWrite | kFast, .keys = kUpdatesKey, .handler = GetEx,
     .summary = "Gives a key's string and changes its deadline."},
    {.name = "getset", .syntax = "key value", .arity = 3,
     .flags = kWrite | kDenyOom | kFast, .keys = kUpdatesKey, .handler = GetSet,
     .summary = "Replaces a key's string and gives the old one."},
    {.name = "set",
     .syntax = "key value [NX|XX] [GET] "
               "[EX seconds|PX milliseconds|EXAT unix-seconds|PXAT unix-milliseconds|KEEPTTL]",
     .arity = -3, .flags = kWrite | kDenyOom | kReadsWithGetOption, .keys = kWritesKey,
     .handler = Set,
     .summary = "Stores a string, and drops the key's deadline unless told otherwise."},
    {.name = "setnx", .syntax = "key value", .arity = 3,
     .flags = kWrite | kDenyOom | kFast, .keys = kWritesKey, .handler = MSetNx,
     .summary = "Stores a string if the key is missing."},
    {.name = "setex", .syntax = "key seconds value", .arity = 4,
     .flags = kWrite | kDenyOom, .keys = kWritesKey, .handler = SetEx<kSeconds>,
     .summary = "Stores a string for a number of seconds."},
    {.name = "psetex", .syntax = "key milliseconds value", .arity = 4,
     .flags = kWrite | kDenyOom, .keys = kWritesKey, .handler = SetEx<kMilliseconds>,
     .summary = "Stores a string for a number of milliseconds."},
    {.name = "mget", .syntax = "key [key ...]", .arity = -2,
     .flags = kReadOnly | kFast, .keys = kReadsKeys, .handler = MGet,
     .summary = "Gives the strings of several keys."},
    {.name = "mset", .syntax = "key value [key value ...]", .arity = -3,
     .flags = kWrite | kDenyOom, .keys = kKeysAndValues, .handler = MSet,
     .summary = "Stores several strings at once."},
    {.name = "msetnx", .syntax = "key value [key value ...]", .arity = -3,
     .flags = kWrite | kDenyOom, .keys = kKeysAndValues, .handler = MSetNx,
     .summary = "Stores several strings if all of the keys are missing."},
    {.name = "strlen", .syntax = "key", .arity = 2,
     .flags = kReadOnly | kFast, .keys = kInspectsKey, .handler = StrLen,
     .summary = "Gives the length of a key's string."},
    {.name = "append", .syntax = "key value", .arity = 3,
     .flags = kWrite | kDenyOom | kFast, .keys = kWritesKey, .handler = Append,
     .summary = "Adds bytes to the end of a string."},
    {.name = "setrange", .syntax = "key offset value", .arity = 4,
     .flags = kWrite | kDenyOom, .keys = kWritesKey, .handler = SetRange,
     .summary = "Overwrites part of a string, padding it with zeros if it is too short."},
    {.name = "getrange", .syntax = "key start end", .arity = 4,
     .flags = kReadOnly, .keys = kReadsKey, .handler = GetRange,
     .summary = "Gives part of a string, both ends included."},
    {.name = "substr", .syntax = "key start end", .arity = 4,
     .flags = kReadOnly, .keys = kReadsKey, .handler = GetRange,
     .summary = "The same as GETRANGE."},
};
// clang-format on

}  // namespace

Family StringCommands() { return {"Strings", "string", acl::kString, kStringCommands}; }

}  // namespace footfall::commands
