#include "server/commands/effects.h"

#include <string>

namespace footfall::commands {

using keyspace::KeyHandle;
using keyspace::kNoDeadline;

void LogValue(Call& call, const KeyHandle& key, std::string_view bytes) {
  if (!call.logs()) return;
  if (!key.exists()) return call.LogRemoval(key.name());
  if (key.deadline_ms() == kNoDeadline) return call.Log({"SET", key.name(), bytes});
  call.Log({"SET", key.name(), bytes, "PXAT", std::to_string(key.deadline_ms())});
}

void LogValueKeepingDeadline(Call& call, const KeyHandle& key) {
  std::string scratch;
  if (call.logs()) call.Log({"SET", key.name(), key.value().View(scratch), "KEEPTTL"});
}

void LogDeadline(Call& call, const KeyHandle& key) {
  if (!call.logs()) return;
  if (!key.exists()) return call.LogRemoval(key.name());
  if (key.deadline_ms() == kNoDeadline) return call.Log({"PERSIST", key.name()});
  call.Log({"PEXPIREAT", key.name(), std::to_string(key.deadline_ms())});
}

}  // namespace footfall::commands
