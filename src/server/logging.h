#pragma once

#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::server {

// Points spdlog's default logger at the log file or standard output.
absl::Status StartLogging(const config::Settings& settings);

// May be called from any thread.
void SetLogLevel(config::LogLevel level);

}  // namespace footfall::server
