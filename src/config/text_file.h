#pragma once

#include <filesystem>
#include <string>

#include "base/status.h"

namespace footfall::config {

// Reads a configuration file, or a pipe, as editors save them. The result is valid UTF-8 with no
// byte order mark, and its lines end in LF. Any other encoding, or a huge file, is an error.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path);

}  // namespace footfall::config
