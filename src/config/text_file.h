#pragma once

#include <filesystem>
#include <string>

#include "base/status.h"

namespace footfall::config {

// Reads a configuration file, or a pipe, as editors save them. The result has no byte order mark
// and its lines end in LF. A file that is UTF-16, binary or huge is an error that says so.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path);

}  // namespace footfall::config
