// Reads users from where operators declare them. An ACL file has a line for each:
//
//   user NAME RULE ...
//
// Words are separated by spaces or tabs, and there is no quoting. Blank lines and lines that start
// with # are skipped. Errors give the number of a rule that is not safe to show.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "base/io/file_system.h"
#include "base/status.h"
#include "server/acl/user.h"

namespace footfall::acl {

using UserMap = std::map<std::string, std::shared_ptr<const User>, std::less<>>;

absl::StatusOr<UserMap> ReadUserFile(io::FileSystem& file_system, const std::filesystem::path& path,
                                     const RuleContext& context);

// Replaces the file atomically. Its comments and blank lines stay, and so does each user's place
// among them. New users go at the end.
absl::Status WriteUserFile(io::FileSystem& file_system, const std::filesystem::path& path,
                           UserMap users);

// Each line is "NAME RULE ...", with the quoting of redis.conf.
absl::StatusOr<UserMap> ParseUserLines(std::span<const std::string> lines,
                                       const RuleContext& context);

}  // namespace footfall::acl
