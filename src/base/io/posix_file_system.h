#pragma once

#include <filesystem>
#include <memory>

#include "base/io/file_system.h"

namespace footfall::io {

// The real file system.
class PosixFileSystem final : public FileSystem {
 public:
  absl::StatusOr<std::unique_ptr<Source>> OpenForReading(
      const std::filesystem::path& path) override;
  absl::StatusOr<std::unique_ptr<WritableFile>> Create(const std::filesystem::path& path) override;
  absl::StatusOr<std::unique_ptr<WritableFile>> OpenForAppending(
      const std::filesystem::path& path) override;
  absl::StatusOr<std::vector<std::string>> List(const std::filesystem::path& path) override;
  absl::StatusOr<std::int64_t> ModificationTime(const std::filesystem::path& path) override;
  absl::Status Rename(const std::filesystem::path& from, const std::filesystem::path& to) override;
  absl::Status Remove(const std::filesystem::path& path) override;
  absl::Status SyncDirectory(const std::filesystem::path& path) override;
  absl::Status CreateDirectories(const std::filesystem::path& path) override;
  absl::StatusOr<std::unique_ptr<DirectoryLock>> LockDirectory(
      const std::filesystem::path& path) override;
};

}  // namespace footfall::io
