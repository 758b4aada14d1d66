#include <optional>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"

namespace footfall::commands {
namespace {

using keyspace::KeyHandle;
using keyspace::Tracking;

template <void (*Describe)(Call&, KeyHandle&)>
void IfKeyExists(Call& call) {
  KeyHandle key = call.OpenFirstKey();
  key.exists() ? Describe(call, key) : call.reply().Null();
}

// Redis's names, since tools expect them.
void ObjectEncoding(Call& call, KeyHandle& key) {
  constexpr std::size_t kLongestEmbedded = 44;
  const keyspace::Value& value = key.value();
  if (value.ToInteger()) return call.reply().Bulk("int");
  call.reply().Bulk(value.sketch() == nullptr && value.size() <= kLongestEmbedded ? "embstr"
                                                                                  : "raw");
}

// Values are never shared.
void ObjectRefCount(Call& call, KeyHandle& /*key*/) { call.reply().Integer(1); }

void ObjectIdleTime(Call& call, KeyHandle& key) {
  if (call.services().keyspace.tracking() == Tracking::kFrequency) {
    return call.reply().Error("ERR An LFU maxmemory policy is selected, idle time not tracked.");
  }
  call.reply().Integer(key.access_stamp().IdleSeconds(call.now_ms()));
}

void ObjectFreq(Call& call, KeyHandle& key) {
  if (call.services().keyspace.tracking() != Tracking::kFrequency) {
    return call.reply().Error(
        "ERR An LFU maxmemory policy is not selected, access frequency not tracked.");
  }
  call.reply().Integer(key.access_stamp().Frequency(call.now_ms()));
}

// A key also takes about one bucket of its table.
void ReplyWithUsage(Call& call, KeyHandle& key) {
  call.reply().Integer(static_cast<std::int64_t>(key.allocated_bytes() + sizeof(void*)));
}

void MemoryUsage(Call& call) {
  for (resp::Arguments rest = call.args().subspan(3); !rest.empty(); rest = rest.subspan(2)) {
    if (rest.size() < 2 || !EqualsIgnoringCase(rest[0], "samples")) {
      return call.reply().Error(kSyntaxError);
    }
    const std::optional<std::int64_t> samples = ReadInteger(call, rest[1]);
    if (!samples) return;
    if (*samples < 0) return call.reply().Error(kSyntaxError);
  }
  IfKeyExists<ReplyWithUsage>(call);
}

constexpr Flags kInspectionFlags = kReadOnly | kNoTouch;
constexpr KeySpec kKeyAfterSubcommand = {2, 2, 1};

// clang-format off
constexpr Command kObjectCommands[] = {
    {.name = "memory|usage", .syntax = "key [SAMPLES count]", .arity = -3,
     .flags = kInspectionFlags, .keys = kKeyAfterSubcommand, .handler = MemoryUsage,
     .summary = "Gives the bytes that a key and its value take."},
    {.name = "object|encoding", .syntax = "key", .arity = 3,
     .flags = kInspectionFlags, .keys = kKeyAfterSubcommand, .acl = acl::kKeyspace,
     .handler = IfKeyExists<ObjectEncoding>,
     .summary = "Answers int, embstr or raw, as Redis would for that string."},
    {.name = "object|refcount", .syntax = "key", .arity = 3,
     .flags = kInspectionFlags, .keys = kKeyAfterSubcommand, .acl = acl::kKeyspace,
     .handler = IfKeyExists<ObjectRefCount>,
     .summary = "Answers 1, as values are never shared."},
    {.name = "object|idletime", .syntax = "key", .arity = 3,
     .flags = kInspectionFlags, .keys = kKeyAfterSubcommand, .acl = acl::kKeyspace,
     .handler = IfKeyExists<ObjectIdleTime>,
     .summary = "Gives the seconds since a key was last used."},
    {.name = "object|freq", .syntax = "key", .arity = 3,
     .flags = kInspectionFlags, .keys = kKeyAfterSubcommand, .acl = acl::kKeyspace,
     .handler = IfKeyExists<ObjectFreq>,
     .summary = "Gives a logarithmic count of a key's use, under an LFU maxmemory-policy."},
};
// clang-format on

}  // namespace

Family ObjectCommands() { return {"Looking at a key", "generic", 0, kObjectCommands}; }

}  // namespace footfall::commands
