#include <optional>
#include <string>

#include "base/text.h"
#include "formats/rdb/dump.h"
#include "server/commands/common/arguments.h"
#include "server/commands/effects.h"
#include "server/commands/families.h"

namespace footfall::commands {
namespace {

void Dump(Call& call) {
  const keyspace::KeyHandle key = call.OpenFirstKey();
  if (!key.exists()) return call.reply().Null();
  std::string scratch;
  call.reply().Bulk(rdb::EncodeDump(key.value().View(scratch), call.settings().rdbcompression));
}

struct RestoreOptions {
  bool replace = false;
  TimeFormat time = kMilliseconds;
  std::optional<std::int64_t> idle_seconds;
  std::optional<std::int64_t> frequency;
};

std::optional<RestoreOptions> ReadRestoreOptions(Call& call) {
  RestoreOptions options;
  for (std::size_t i = 4; i < call.args().size(); ++i) {
    const std::string_view word = call.arg(i);
    const bool has_value = i + 1 < call.args().size();
    if (EqualsIgnoringCase(word, "replace")) {
      options.replace = true;
    } else if (EqualsIgnoringCase(word, "absttl")) {
      options.time = kUnixMilliseconds;
    } else if (EqualsIgnoringCase(word, "idletime") && has_value && !options.frequency) {
      options.idle_seconds = ReadInteger(call, call.arg(++i));
      if (!options.idle_seconds) return std::nullopt;
      if (*options.idle_seconds < 0)
        return Refuse(call, "ERR Invalid IDLETIME value, must be >= 0");
    } else if (EqualsIgnoringCase(word, "freq") && has_value && !options.idle_seconds) {
      options.frequency = ReadInteger(call, call.arg(++i));
      if (!options.frequency) return std::nullopt;
      if (*options.frequency < 0 || *options.frequency > 255) {
        return Refuse(call, "ERR Invalid FREQ value, must be >= 0 and <= 255");
      }
    } else {
      return Refuse(call, kSyntaxError);
    }
  }
  return options;
}

std::optional<std::int64_t> ReadRestoreDeadline(Call& call, TimeFormat format) {
  const std::optional<std::int64_t> ttl = ReadInteger(call, call.arg(2));
  if (!ttl) return std::nullopt;
  if (*ttl < 0) return Refuse(call, "ERR Invalid TTL value, must be >= 0");
  return *ttl == 0 ? keyspace::kNoDeadline : ReadDeadline(call, call.arg(2), format);
}

void RestoreAccessStamp(const Call& call, const RestoreOptions& options,
                        keyspace::AccessStamp& stamp) {
  using keyspace::AccessStamp;
  const bool by_recency = call.services().keyspace.tracking() != keyspace::Tracking::kFrequency;
  if (by_recency && options.idle_seconds) {
    stamp = AccessStamp::OfIdleSeconds(*options.idle_seconds, call.now_ms());
  } else if (!by_recency && options.frequency) {
    stamp = AccessStamp::OfFrequency(static_cast<int>(*options.frequency), call.now_ms());
  }
}

void Restore(Call& call) {
  const std::optional<RestoreOptions> options = ReadRestoreOptions(call);
  if (!options) return;
  keyspace::KeyHandle key = call.OpenFirstKey();
  if (key.exists() && !options->replace) {
    return call.reply().Error("BUSYKEY Target key name already exists.");
  }
  const std::optional<std::int64_t> deadline_ms = ReadRestoreDeadline(call, options->time);
  if (!deadline_ms) return;

  const auto bytes = rdb::DecodeDump(call.arg(3), call.max_string_bytes());
  if (absl::IsFailedPrecondition(bytes.status())) {
    return call.reply().Error("ERR DUMP payload version or checksum are wrong");
  }
  if (absl::IsUnimplemented(bytes.status())) {
    return call.reply().Error(fmt::format("ERR Bad data format: {}", Message(bytes.status())));
  }
  if (!bytes.ok()) return call.reply().Error("ERR Bad data format");
  key.Set(keyspace::Value::FromBytes(*bytes), *deadline_ms);
  LogValue(call, key, *bytes);
  if (key.exists()) RestoreAccessStamp(call, *options, key.access_stamp());
  call.reply().Ok();
}

constexpr std::string_view kRestoreSyntax =
    "key milliseconds payload [REPLACE] [ABSTTL] [IDLETIME seconds|FREQ frequency]";

// clang-format off
constexpr Command kDumpCommands[] = {
    {.name = "dump", .syntax = "key", .arity = 2,
     .flags = kReadOnly, .keys = kReadsKey, .handler = Dump,
     .summary = "Gives a key's value as a payload that Footfall, Redis and Valkey can restore."},
    {.name = "restore", .syntax = kRestoreSyntax, .arity = -4,
     .flags = kWrite | kDenyOom, .keys = kWritesKey, .acl = acl::kDangerous, .handler = Restore,
     .summary = "Creates a key from a DUMP payload; 0 milliseconds means no deadline."},
    {.name = "restore-asking", .syntax = kRestoreSyntax, .arity = -4,
     .flags = kWrite | kDenyOom, .keys = kWritesKey, .acl = acl::kDangerous, .handler = Restore,
     .summary = "The same as RESTORE. MIGRATE sends it from a node of a Redis Cluster."},
};
// clang-format on

}  // namespace

Family DumpCommands() { return {"Moving values", "generic", acl::kKeyspace, kDumpCommands}; }

}  // namespace footfall::commands
