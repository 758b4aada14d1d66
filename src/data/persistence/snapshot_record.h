// The file in the AOF's directory that says which snapshots belong beside the AOF. Any other was
// put there by hand, and loading the AOF would silently ignore it.
//
//   # The snapshots that were last written or loaded beside this log.
//   "dump.rdb" 52114-9b0c51e2 behind
//
// A line has the file's name, its fingerprint, and `ahead` if it was taken with the AOF off. A
// snapshot is added before it gets its name, and the one that it replaces is dropped only once that
// is durable. So whichever of the two a crash leaves is listed.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"

namespace footfall::persistence {

struct SnapshotFile {
  std::string name;
  std::string fingerprint;
  bool is_ahead = false;  // Of the AOF: it has all that the AOF has, and perhaps more.
};

// Changes are made in memory, and reach the disk with Store. Not thread-safe.
class SnapshotRecord {
 public:
  enum class Verdict { kNoRecord, kStranger, kBehind, kAhead };

  SnapshotRecord(io::FileSystem& files, std::filesystem::path path)
      : files_(files), path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }

  // No file is no error.
  absl::Status Read();
  // Of a snapshot that is found at the start, after Read.
  Verdict Judge(const std::string& name, const std::string& fingerprint) const;

  void Add(const SnapshotFile& snapshot);
  // Makes it the only one of its name.
  void Replace(const SnapshotFile& snapshot);
  // For when the AOF that some were ahead of has gone.
  void MarkAllBehind();

  // If the file cannot be written it is removed, as one that is out of date would stop a start.
  // Fails only if that fails too.
  absl::Status Store();
  absl::Status Remove();

 private:
  absl::StatusOr<std::string> ReadText() const;

  io::FileSystem& files_;
  const std::filesystem::path path_;
  bool was_found_ = false;
  std::vector<SnapshotFile> snapshots_;  // Oldest first.
};

}  // namespace footfall::persistence
