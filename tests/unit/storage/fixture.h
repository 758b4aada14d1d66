#pragma once

#include <atomic>
#include <cerrno>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "io/posix_file_system.h"
#include "keyspace/database.h"
#include "storage/snapshot_file.h"
#include "support/fake_clock.h"
#include "support/temp_directory.h"

namespace footfall::storage {

// The real file system, except that creating a file can be made to fail or to wait.
class MoodyFileSystem final : public io::FileSystem {
 public:
  using Path = std::filesystem::path;

  std::atomic<bool> full = false;
  std::atomic<bool> stalled = false;

  absl::StatusOr<std::unique_ptr<io::WritableFile>> Create(const Path& path) override {
    stalled.wait(true);
    if (full) return SystemError(ENOSPC, path.string());
    return real_.Create(path);
  }
  void Resume() {
    stalled = false;
    stalled.notify_all();
  }

  absl::StatusOr<std::unique_ptr<io::Source>> OpenForReading(const Path& path) override {
    return real_.OpenForReading(path);
  }
  absl::StatusOr<std::unique_ptr<io::WritableFile>> OpenForAppending(const Path& path) override {
    return real_.OpenForAppending(path);
  }
  absl::StatusOr<std::vector<std::string>> List(const Path& path) override {
    return real_.List(path);
  }
  absl::Status Rename(const Path& from, const Path& to) override { return real_.Rename(from, to); }
  absl::Status Remove(const Path& path) override { return real_.Remove(path); }
  absl::Status SyncDirectory(const Path& path) override { return real_.SyncDirectory(path); }
  absl::Status CreateDirectories(const Path& path) override {
    return real_.CreateDirectories(path);
  }
  absl::StatusOr<std::unique_ptr<io::DirectoryLock>> LockDirectory(const Path& path) override {
    return real_.LockDirectory(path);
  }

 private:
  io::PosixFileSystem real_;
};

class StorageTest : public testing::Test {
 protected:
  absl::Status Load(keyspace::Keyspace& into) {
    return LoadSnapshotFile(files_, settings_, into, clock_.NowMillis());
  }

  // What a restart would find under that name, or "missing".
  std::string Saved(std::string_view name, int database = 0) {
    keyspace::Keyspace loaded(settings_.databases);
    EXPECT_EQ(Load(loaded), absl::OkStatus());
    const auto key = keyspace::Database(loaded, database, 0).Open(loaded.MakeKey(name));
    std::string scratch;
    return std::string(key.exists() ? key.value().View(scratch) : "missing");
  }

  TempDirectory directory_;
  config::Settings settings_{.dir = directory_.path()};
  MoodyFileSystem files_;
  FakeClock clock_;
  keyspace::Keyspace keyspace_{settings_.databases};
};

}  // namespace footfall::storage
