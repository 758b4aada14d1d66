// redis.conf: a directive and its arguments on each line, quoted as in redis-cli. A line that
// starts with "#" is a comment.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/status.h"
#include "server/config/draft.h"

namespace footfall::config {

// Applies `text`, which is the content of `path`, and the files that it includes. An error is one
// line that starts with "FILE:LINE: ".
absl::Status ApplyRedisFile(std::string_view text, const std::filesystem::path& path, Draft& draft);

// `text` with the value that the setting has in `settings`, in place of the setting's last line, or
// at the end if an include might override it there. Comments stay.
std::string WithRedisSetting(std::string_view text, const Setting& setting,
                             const Settings& settings);

// Redis works inside `dir`, so that is what the other paths of its configuration are relative to.
absl::Status MakePathsRelativeToDir(Settings& settings);

}  // namespace footfall::config
