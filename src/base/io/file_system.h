// Everything that stored data needs from the operating system, replaceable in tests.
//
// After a power loss, a file is only sure to hold what it held at its last Sync, and a directory
// the names that it held at its last SyncDirectory. Every error is one line that gives the path and
// the system's reason.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/io/stream.h"
#include "base/status.h"

namespace footfall::io {

// Not buffered. Destroying it closes it, without a sync and without a report of errors.
class WritableFile : public Sink {
 public:
  // A failure is final: the system may have dropped the data, and yet let a second call succeed.
  // It may run beside another thread's Write or Truncate, and covers what was written before it.
  virtual absl::Status Sync() = 0;

  // Shortens the file. Writing goes on from its new end.
  virtual absl::Status Truncate(std::uint64_t size_bytes) = 0;

  // Whether its name has stopped leading to all that was written: the file, or a directory on the
  // way to it, has been removed or replaced, or another program has cut it. Write and Sync would
  // go on succeeding. It takes one system call, and no disk I/O.
  virtual bool IsDisplaced() const = 0;

  // Must be the last call, whatever it returns.
  virtual absl::Status Close() = 0;
};

// Held until it is destroyed or the process ends.
class DirectoryLock {
 public:
  virtual ~DirectoryLock() = default;
};

// Thread-safe, though the files that it opens are not.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  // Fails with kNotFound if, and only if, nothing has that name. A broken link is another error:
  // it stands for data that is out of reach, not for a first start.
  virtual absl::StatusOr<std::unique_ptr<Source>> OpenForReading(
      const std::filesystem::path& path) = 0;

  // Empties the file if it exists, and refuses a link. It is private to its owner, because whoever
  // can read a sketch can test it for a known visitor.
  virtual absl::StatusOr<std::unique_ptr<WritableFile>> Create(
      const std::filesystem::path& path) = 0;

  // For writing at the end of a file that exists. It refuses a link.
  virtual absl::StatusOr<std::unique_ptr<WritableFile>> OpenForAppending(
      const std::filesystem::path& path) = 0;

  // The names in a directory, sorted. Fails with kNotFound as OpenForReading does.
  virtual absl::StatusOr<std::vector<std::string>> List(const std::filesystem::path& path) = 0;

  // In Unix milliseconds. Fails with kNotFound as OpenForReading does.
  virtual absl::StatusOr<std::int64_t> ModificationTime(const std::filesystem::path& path) = 0;

  // Replaces `to` atomically if it exists. `from` may be a directory.
  virtual absl::Status Rename(const std::filesystem::path& from,
                              const std::filesystem::path& to) = 0;

  virtual absl::Status Remove(const std::filesystem::path& path) = 0;

  // Succeeds on a file system that has no such operation, since nothing more can be done there.
  virtual absl::Status SyncDirectory(const std::filesystem::path& path) = 0;

  // Creates `path` and its parents where they are missing, durably.
  virtual absl::Status CreateDirectories(const std::filesystem::path& path) = 0;

  // Fails at once if the lock is held, even by this process. Leaves nothing in the directory.
  virtual absl::StatusOr<std::unique_ptr<DirectoryLock>> LockDirectory(
      const std::filesystem::path& path) = 0;
};

// The directory that holds the name `path`, which is "." for a bare name.
inline std::filesystem::path DirectoryOf(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

}  // namespace footfall::io
