#pragma once

#include "base/status.h"
#include "server/config/command_line.h"
#include "server/config/settings.h"

namespace footfall::server {

// Loads the snapshot and serves until SHUTDOWN, SIGTERM or SIGINT. An error, which is one line for
// the operator, means that the server did not start. The invocation's warnings go to the log.
absl::Status Run(config::Settings settings, const config::Invocation& invocation);

}  // namespace footfall::server
