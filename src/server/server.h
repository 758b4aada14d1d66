#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "base/status.h"
#include "config/settings.h"

namespace footfall::server {

// Loads the snapshot and serves until SHUTDOWN, SIGTERM or SIGINT. An error, which is one line for
// the operator, means that the server did not start. `warnings` go to the log.
absl::Status Run(config::Settings settings, const std::filesystem::path& config_file,
                 std::span<const std::string> warnings);

}  // namespace footfall::server
