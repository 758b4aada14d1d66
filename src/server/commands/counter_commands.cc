#include <cmath>
#include <optional>
#include <string>

#include "base/numbers.h"
#include "server/commands/common/arguments.h"
#include "server/commands/effects.h"
#include "server/commands/families.h"

namespace footfall::commands {
namespace {

// Most visits count a view, so the calls are worth saving.
[[gnu::flatten]] void AddToCounter(Call& call, std::int64_t amount) {
  keyspace::KeyHandle key = call.OpenFirstKey();
  const std::optional<std::int64_t> before = key.exists() ? key.value().ToInteger() : 0;
  if (!before) return call.reply().Error(kNotAnInteger);
  std::int64_t after = 0;
  if (__builtin_add_overflow(*before, amount, &after)) {
    return call.reply().Error("ERR increment or decrement would overflow");
  }
  if (key.exists() && key.value().integer() != nullptr) {
    key.Increment(amount);
  } else {
    key.SetKeepingDeadline(keyspace::Value(after));
  }
  call.LogAsSent();
  call.reply().Integer(after);
}

void Incr(Call& call) { AddToCounter(call, 1); }

void Decr(Call& call) { AddToCounter(call, -1); }

void IncrBy(Call& call) {
  if (const auto amount = ReadInteger(call, call.arg(2))) AddToCounter(call, *amount);
}

void DecrBy(Call& call) {
  const std::optional<std::int64_t> amount = ReadInteger(call, call.arg(2));
  if (!amount) return;
  if (*amount == INT64_MIN) return call.reply().Error("ERR decrement would overflow");
  AddToCounter(call, -*amount);
}

void IncrByFloat(Call& call) {
  keyspace::KeyHandle key = call.OpenFirstKey();
  std::string scratch;
  const std::optional<long double> before =
      ParseFloat(key.exists() ? key.value().View(scratch) : "0");
  const std::optional<long double> amount = ParseFloat(call.arg(2));
  if (!before || !amount) return call.reply().Error("ERR value is not a valid float");
  const long double after = *before + *amount;
  if (!std::isfinite(after))
    return call.reply().Error("ERR increment would produce NaN or Infinity");
  key.SetKeepingDeadline(keyspace::Value::FromBytes(FormatFloat(after)));
  LogValueKeepingDeadline(call, key);  // Another CPU may round differently.
  call.ReplyWithValue(key);
}

// clang-format off
constexpr Command kCounterCommands[] = {
    {.name = "incr", .syntax = "key", .arity = 2,
     .flags = kWrite | kDenyOom | kFast, .keys = kUpdatesKey, .handler = Incr,
     .summary = "Adds one to a 64-bit counter. A missing key counts as 0."},
    {.name = "incrby", .syntax = "key increment", .arity = 3,
     .flags = kWrite | kDenyOom | kFast, .keys = kUpdatesKey, .handler = IncrBy,
     .summary = "Adds an integer to a counter."},
    {.name = "incrbyfloat", .syntax = "key increment", .arity = 3,
     .flags = kWrite | kDenyOom | kFast, .keys = kUpdatesKey, .handler = IncrByFloat,
     .summary = "Adds a floating-point number to a key's number."},
    {.name = "decr", .syntax = "key", .arity = 2,
     .flags = kWrite | kDenyOom | kFast, .keys = kUpdatesKey, .handler = Decr,
     .summary = "Subtracts one from a counter."},
    {.name = "decrby", .syntax = "key decrement", .arity = 3,
     .flags = kWrite | kDenyOom | kFast, .keys = kUpdatesKey, .handler = DecrBy,
     .summary = "Subtracts an integer from a counter."},
};
// clang-format on

}  // namespace

Family CounterCommands() { return {"Counters", "string", acl::kString, kCounterCommands}; }

}  // namespace footfall::commands
