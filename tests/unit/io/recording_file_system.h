#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/posix_file_system.h"

namespace footfall::io {

// The real file system, but it lists its steps, such as "sync dump.rdb.tmp", and fails any that
// start with `failing_step`.
class RecordingFileSystem final : public FileSystem {
 public:
  using Path = std::filesystem::path;

  explicit RecordingFileSystem(std::string failing_step = "none")
      : failing_step_(std::move(failing_step)) {}

  const std::vector<std::string>& steps() const { return steps_; }

  absl::StatusOr<std::unique_ptr<Source>> OpenForReading(const Path& path) override {
    FOOTFALL_RETURN_IF_ERROR(Step("open", path));
    return real_.OpenForReading(path);
  }
  absl::StatusOr<std::unique_ptr<WritableFile>> Create(const Path& path) override {
    FOOTFALL_RETURN_IF_ERROR(Step("create", path));
    auto file = real_.Create(path);
    if (!file.ok()) return file;
    return std::make_unique<File>(*this, path, *std::move(file));
  }
  absl::StatusOr<std::unique_ptr<WritableFile>> OpenForAppending(const Path& path) override {
    return real_.OpenForAppending(path);
  }
  absl::StatusOr<std::vector<std::string>> List(const Path& path) override {
    return real_.List(path);
  }
  absl::Status Rename(const Path& from, const Path& to) override {
    FOOTFALL_RETURN_IF_ERROR(Step("rename to", to));
    return real_.Rename(from, to);
  }
  absl::Status Remove(const Path& path) override {
    FOOTFALL_RETURN_IF_ERROR(Step("remove", path));
    return real_.Remove(path);
  }
  absl::Status SyncDirectory(const Path& path) override {
    FOOTFALL_RETURN_IF_ERROR(Step("sync directory", path));
    return real_.SyncDirectory(path);
  }
  absl::Status CreateDirectories(const Path& path) override {
    FOOTFALL_RETURN_IF_ERROR(Step("make directory", path));
    return real_.CreateDirectories(path);
  }
  absl::StatusOr<std::unique_ptr<DirectoryLock>> LockDirectory(const Path& path) override {
    FOOTFALL_RETURN_IF_ERROR(Step("lock", path));
    return real_.LockDirectory(path);
  }

 private:
  class File final : public WritableFile {
   public:
    File(RecordingFileSystem& owner, Path path, std::unique_ptr<WritableFile> real)
        : owner_(owner), path_(std::move(path)), real_(std::move(real)) {}

    absl::Status Write(std::string_view bytes) override {
      FOOTFALL_RETURN_IF_ERROR(owner_.Step("write", path_));
      return real_->Write(bytes);
    }
    absl::Status Sync() override {
      FOOTFALL_RETURN_IF_ERROR(owner_.Step("sync", path_));
      return real_->Sync();
    }
    absl::Status Truncate(std::uint64_t size) override { return real_->Truncate(size); }
    absl::Status Close() override {
      FOOTFALL_RETURN_IF_ERROR(owner_.Step("close", path_));
      return real_->Close();
    }

   private:
    RecordingFileSystem& owner_;
    Path path_;
    std::unique_ptr<WritableFile> real_;
  };

  absl::Status Step(const std::string& action, const Path& path) {
    steps_.push_back(action + " " + path.filename().native());
    if (!steps_.back().starts_with(failing_step_)) return absl::OkStatus();
    return Error("{} failed", failing_step_);
  }

  PosixFileSystem real_;
  std::string failing_step_;
  std::vector<std::string> steps_;
};

}  // namespace footfall::io
