#include "server/commands/effects.h"

#include <string>

#include "sketch/hll/stand_in.h"

namespace footfall::commands {

using keyspace::KeyHandle;
using keyspace::kNoDeadline;

void LogValue(Call& call, const KeyHandle& key, std::string_view bytes) {
  if (!call.logs()) return;
  if (!key.exists()) return call.Log({"DEL", key.name()});
  if (key.deadline_ms() == kNoDeadline) return call.Log({"SET", key.name(), bytes});
  call.Log({"SET", key.name(), bytes, "PXAT", std::to_string(key.deadline_ms())});
}

void LogValueKeepingDeadline(Call& call, const KeyHandle& key) {
  std::string scratch;
  if (call.logs()) call.Log({"SET", key.name(), key.value().View(scratch), "KEEPTTL"});
}

void LogDeadline(Call& call, const KeyHandle& key) {
  if (!call.logs()) return;
  if (!key.exists()) return call.Log({"DEL", key.name()});
  if (key.deadline_ms() == kNoDeadline) return call.Log({"PERSIST", key.name()});
  call.Log({"PEXPIREAT", key.name(), std::to_string(key.deadline_ms())});
}

void LogRaised(Call& call, const KeyHandle& key, std::span<const hll::Register> raised) {
  if (!call.logs()) return;
  resp::Writer& command = call.worker().journal.Begin(call.session().database);
  command.Array(2 + raised.size());
  command.Bulk("PFADD");
  command.Bulk(key.name());
  for (const hll::Register each : raised) {
    const auto element = hll::StandIn(each);
    command.Bulk({element.data(), element.size()});
  }
}

}  // namespace footfall::commands
