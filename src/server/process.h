// What the server asks of the operating system.
#pragma once

#include <cstddef>

#include "server/config/settings.h"

namespace footfall::server {

// The CPUs that this process may run on, or fewer if it has a quota.
int UsableCpuCount();

// The machine's memory, or less if this process has a limit.
std::size_t UsableMemoryBytes();

// Raises the limit on open files, and returns how many of `maxclients` then fit.
int MakeRoomForClients(const config::Settings& settings);

// Turns a closed pipe and a file-size limit from fatal signals into failed writes, and keeps a
// closed terminal from ending the server without a save.
void IgnoreFatalSignals();

}  // namespace footfall::server
