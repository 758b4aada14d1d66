#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>

#include "base/io/file_system.h"
#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::config {

// The file that the server started from, for CONFIG REWRITE. Thread-safe.
class ConfigFile {
 public:
  struct Origin {
    std::filesystem::path path;  // Empty if there is no file.
    bool role_is_flag = false;
  };

  ConfigFile(io::FileSystem& files, Origin origin, Settings at_start)
      : files_(files),
        path_(std::move(origin.path)),
        role_is_flag_(origin.role_is_flag),
        at_start_(std::move(at_start)) {}

  const std::filesystem::path& path() const { return path_; }

  // Writes the role, and the settings that have changed since the start, into the file. Its other
  // lines, its comments and its permissions stay. It stores all that it can, and fails if a
  // restart would still undo something.
  //
  // The nodes of a cluster may share one file, so their role is left out.
  absl::Status Rewrite(const Settings& now);

 private:
  io::FileSystem& files_;
  const std::filesystem::path path_;
  const bool role_is_flag_;
  const Settings at_start_;
  std::mutex mutex_;
  std::set<std::string_view> changed_;  // Also if it has changed back.
};

}  // namespace footfall::config
