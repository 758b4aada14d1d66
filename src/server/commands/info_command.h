#pragma once

#include "server/dispatch/call.h"

namespace footfall::commands {

// INFO [section ...]. Needs every shard.
void Info(Call& call);

}  // namespace footfall::commands
