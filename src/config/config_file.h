#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <utility>

#include "base/status.h"
#include "config/settings.h"
#include "config/table.h"
#include "io/file_system.h"

namespace footfall::config {

// The file that the server started from, for CONFIG REWRITE. Thread-safe.
class ConfigFile {
 public:
  // `path` is empty if there is no file.
  ConfigFile(io::FileSystem& files, std::filesystem::path path, Settings at_start)
      : files_(files), path_(std::move(path)), at_start_(std::move(at_start)) {}

  const std::filesystem::path& path() const { return path_; }

  // Writes the role, and the settings that have changed since the start, into the file. Its other
  // lines, its comments and its permissions stay. A failure leaves it as it was.
  //
  // The nodes of a cluster may share one file, so their role is left out.
  absl::Status Rewrite(const Settings& now);

 private:
  io::FileSystem& files_;
  const std::filesystem::path path_;
  const Settings at_start_;
  std::mutex mutex_;
  std::set<const Setting*> changed_;  // Also if it has changed back.
};

}  // namespace footfall::config
