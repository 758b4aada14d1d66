#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/effects.h"
#include "server/commands/families.h"

namespace footfall::commands {
namespace {

using keyspace::kNoDeadline;

struct ExpireCondition {
  bool nx = false;
  bool xx = false;
  bool gt = false;
  bool lt = false;

  // No deadline counts as later than any.
  bool Allows(std::int64_t old_ms, std::int64_t new_ms) const {
    if (old_ms == kNoDeadline) return !xx && !gt;
    return !nx && (!gt || new_ms > old_ms) && (!lt || new_ms < old_ms);
  }
};

std::optional<ExpireCondition> ReadCondition(Call& call) {
  ExpireCondition condition;
  for (const std::string_view word : call.args().subspan(3)) {
    if (EqualsIgnoringCase(word, "nx")) {
      condition.nx = true;
    } else if (EqualsIgnoringCase(word, "xx")) {
      condition.xx = true;
    } else if (EqualsIgnoringCase(word, "gt")) {
      condition.gt = true;
    } else if (EqualsIgnoringCase(word, "lt")) {
      condition.lt = true;
    } else {
      return Refuse(call, fmt::format("ERR Unsupported option {}", word));
    }
  }
  if (condition.nx && (condition.xx || condition.gt || condition.lt)) {
    return Refuse(call, "ERR NX and XX, GT or LT options at the same time are not compatible");
  }
  if (condition.gt && condition.lt) {
    return Refuse(call, "ERR GT and LT options at the same time are not compatible");
  }
  return condition;
}

// Many clients send it with each visit, so the calls are worth saving.
template <const TimeFormat& Format>
[[gnu::flatten]] void Expire(Call& call) {
  const std::optional<ExpireCondition> condition = ReadCondition(call);
  if (!condition) return;
  const std::optional<std::int64_t> deadline_ms = ReadDeadline(call, call.arg(2), Format);
  if (!deadline_ms) return;

  keyspace::KeyHandle key = call.OpenFirstKey();
  if (!key.exists() || !condition->Allows(key.deadline_ms(), *deadline_ms)) {
    return call.reply().Integer(0);
  }
  // After a jump of the clock a series' keys outlast their deadlines, but "now" needs no clock.
  if (Format.from_now && *deadline_ms <= call.now_ms()) {
    key.Remove();
  } else {
    key.ExpireAt(*deadline_ms);
  }
  LogDeadline(call, key);
  call.reply().Integer(1);
}

template <const TimeFormat& Format>
void Ttl(Call& call) {
  const keyspace::KeyHandle key = call.OpenFirstKey();
  if (!key.exists()) return call.reply().Integer(-2);
  if (key.deadline_ms() == kNoDeadline) return call.reply().Integer(-1);
  // Unsigned, since rounding the largest deadline would overflow. A key of a series may be kept
  // past its deadline: see ExpiryLimits.
  const std::uint64_t time_ms =
      std::max<std::int64_t>(key.deadline_ms() - (Format.from_now ? call.now_ms() : 0), 0);
  call.reply().Integer(static_cast<std::int64_t>((time_ms + Format.unit_ms / 2) / Format.unit_ms));
}

void Persist(Call& call) {
  if (!call.OpenFirstKey().Persist()) return call.reply().Integer(0);
  call.LogAsSent();
  call.reply().Integer(1);
}

// clang-format off
constexpr Command kExpiryCommands[] = {
    {.name = "expire", .syntax = "key seconds [NX|XX|GT|LT]", .arity = -3,
     .flags = kWrite | kFast, .keys = kWritesKey, .handler = Expire<kSeconds>,
     .summary = "Sets a key's deadline: only if it has none (NX), has one (XX), or the new one is "
                "later (GT) or earlier (LT). A deadline that has passed deletes the key."},
    {.name = "pexpire", .syntax = "key milliseconds [NX|XX|GT|LT]", .arity = -3,
     .flags = kWrite | kFast, .keys = kWritesKey, .handler = Expire<kMilliseconds>,
     .summary = "EXPIRE in milliseconds."},
    {.name = "expireat", .syntax = "key unix-seconds [NX|XX|GT|LT]", .arity = -3,
     .flags = kWrite | kFast, .keys = kWritesKey, .handler = Expire<kUnixSeconds>,
     .summary = "EXPIRE at a Unix time."},
    {.name = "pexpireat", .syntax = "key unix-milliseconds [NX|XX|GT|LT]", .arity = -3,
     .flags = kWrite | kFast, .keys = kWritesKey, .handler = Expire<kUnixMilliseconds>,
     .summary = "EXPIRE at a Unix time in milliseconds."},
    {.name = "ttl", .syntax = "key", .arity = 2,
     .flags = kReadOnly | kFast | kNoTouch, .keys = kReadsKey, .handler = Ttl<kSeconds>,
     .summary = "Gives the seconds that a key has left, -1 if it has no deadline, or -2 if it is "
                "missing."},
    {.name = "pttl", .syntax = "key", .arity = 2,
     .flags = kReadOnly | kFast | kNoTouch, .keys = kReadsKey, .handler = Ttl<kMilliseconds>,
     .summary = "TTL in milliseconds."},
    {.name = "expiretime", .syntax = "key", .arity = 2,
     .flags = kReadOnly | kFast | kNoTouch, .keys = kReadsKey, .handler = Ttl<kUnixSeconds>,
     .summary = "Gives a key's deadline as a Unix time, or -1 or -2 as TTL does."},
    {.name = "pexpiretime", .syntax = "key", .arity = 2,
     .flags = kReadOnly | kFast | kNoTouch, .keys = kReadsKey, .handler = Ttl<kUnixMilliseconds>,
     .summary = "EXPIRETIME in milliseconds."},
    {.name = "persist", .syntax = "key", .arity = 2,
     .flags = kWrite | kFast, .keys = kWritesKey, .handler = Persist,
     .summary = "Removes a key's deadline."},
};
// clang-format on

}  // namespace

Family ExpiryCommands() { return {"Expiry", "generic", acl::kKeyspace, kExpiryCommands}; }

}  // namespace footfall::commands
