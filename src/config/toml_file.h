#pragma once

#include <filesystem>

#include "base/status.h"
#include "config/settings.h"

namespace footfall::config {

// The defaults, overridden by the file's top-level keys. An error is one line about the first
// mistake, and starts with "FILE:LINE: " if that is on a line.
absl::StatusOr<Settings> ReadTomlFile(const std::filesystem::path& path);

}  // namespace footfall::config
