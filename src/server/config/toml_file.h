#pragma once

#include <filesystem>
#include <string>

#include "base/status.h"
#include "server/config/settings.h"
#include "server/config/table.h"

namespace footfall::config {

// Whether a file is TOML and not a redis.conf: by its extension, or else by its first setting.
bool IsToml(const std::string& text, const std::filesystem::path& path);

// The defaults, overridden by the keys of `text`, which is the content of `path`. An
// error is one line about the first mistake, and starts with "FILE:LINE: " if that is on a line.
absl::StatusOr<Settings> ParseTomlFile(const std::string& text, const std::filesystem::path& path);

// `text` with the value that the setting has in `settings`. Nothing else changes.
absl::StatusOr<std::string> WithTomlSetting(std::string text, const Setting& setting,
                                            const Settings& settings);

}  // namespace footfall::config
