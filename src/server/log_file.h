#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <utility>

#include "base/status.h"

namespace footfall::server {

// Appends to whichever file has the path at the time, so it can be rotated without a signal.
class LogFile {
 public:
  // Creates the file, and its directories, if they are missing.
  static absl::StatusOr<std::unique_ptr<LogFile>> Open(const std::filesystem::path& path);

  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  // Thread-safe. It takes no lock and allocates nothing.
  void Append(std::string_view line) const;

 private:
  LogFile(std::filesystem::path path, int descriptor)
      : path_(std::move(path)), descriptor_(descriptor) {}

  void FollowRotation() const;

  const std::filesystem::path path_;
  const int descriptor_;  // It stays open, so that a shortage of descriptors can be logged.
};

}  // namespace footfall::server
