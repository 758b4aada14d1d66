#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/status.h"

namespace footfall::config {

// Reads a configuration file, or a pipe, as editors save them. The result has no byte order mark,
// and its lines end in LF. UTF-16, binary data or a huge file is an error.
absl::StatusOr<std::string> ReadTextFile(const std::filesystem::path& path);

// `text` is the content of `path`. The error names the first line that is not UTF-8.
absl::Status CheckUtf8(std::string_view text, const std::filesystem::path& path);

// In a name or a path one is a mistake, such as the \t of "data\today". NUL would cut a path short,
// and others would garble an error that shows it.
bool HasControlCharacter(std::string_view text);

}  // namespace footfall::config
