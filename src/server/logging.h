#pragma once

#include <string_view>

#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::server {

// Points spdlog's default logger at the log file or standard output.
absl::Status StartLogging(const config::Settings& settings);

// May be called from any thread.
void SetLogLevel(config::LogLevel level);

// For when memory has run out, which may be inside the logger itself: it takes no lock and
// allocates nothing. Before StartLogging, it writes to standard error.
void LogEmergency(std::string_view message);

}  // namespace footfall::server
