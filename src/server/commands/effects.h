// Logs what a command did, where repeating its words would not do the same.
#pragma once

#include <string_view>

#include "server/commands/common/handler.h"

namespace footfall::commands {

// The key has just been given these bytes and its deadline, which may have removed it.
void LogValue(Call& call, const keyspace::KeyHandle& key, std::string_view bytes);
// The key has just been given a new value, and has kept its deadline.
void LogValueKeepingDeadline(Call& call, const keyspace::KeyHandle& key);
// The key has just been given its deadline or lost it, or has been removed by one that has passed.
void LogDeadline(Call& call, const keyspace::KeyHandle& key);

}  // namespace footfall::commands
