#pragma once

#include "server/commands/common/handler.h"

namespace footfall::commands {

// INFO [section ...]. Needs every shard.
void Info(Call& call);

}  // namespace footfall::commands
