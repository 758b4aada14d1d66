// The AOF's files on disk, in Redis's layout (see docs/internals/formats.md).
//
// The manifest is the only truth, and is replaced atomically. A file is durable before a manifest
// lists it, and takes changes only once that manifest is durable too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/persistence/options.h"
#include "data/persistence/snapshot_record.h"
#include "formats/aof/manifest.h"
#include "formats/aof/reader.h"

namespace footfall::persistence {

// Not thread-safe: after the start, only the snapshot queue's thread may use it.
class AofDirectory {
 public:
  using File = std::unique_ptr<io::WritableFile>;

  // An AOF that is there at the start.
  struct Found {
    std::filesystem::path directory;
    aof::Manifest manifest;
    std::filesystem::path location;  // For messages: the directory, or Redis 6's single file.
    bool needs_rewrite = false;
  };

  AofDirectory(io::FileSystem& files, const CurrentOptions& options);

  const std::filesystem::path& path() const { return path_; }
  // The files that lead to the data in memory, if there are any.
  const std::optional<aof::Manifest>& manifest() const { return manifest_; }
  const SnapshotRecord& snapshots() const { return snapshots_; }

  // Fails if there are files of the AOF that a manifest should list, and none does.
  absl::StatusOr<std::optional<Found>> Find();

  // For an AOF that has been loaded, so that a rewrite may replace it. It changes no file.
  void Claim(const Found& found);
  // After Claim: cuts off a torn tail, and makes the rest durable. Gives the file to go on with, or
  // null if a rewrite has to make one. The last of `files` is given that file's size.
  absl::StatusOr<File> Reopen(const Found& found, std::span<aof::FileSummary> files);

  // One of the files that a start would need, if it has gone. Any thread may call this.
  std::optional<std::filesystem::path> FindMissingFile() const;
  // After that, or a displaced file: whatever is in the directory now may be somebody else's.
  void Disown();

  // After a failed sync, a file may read back what is not on disk, so a later start must not append
  // to it. Any thread may call this.
  void MarkForRewrite() const;

  // The steps of a rewrite.
  absl::Status Prepare(std::int64_t now_ms);
  aof::Part NewBase() { return NewPart(last_base_, "base.rdb"); }
  aof::Part NewIncrement();
  // The file has its opening frame.
  absl::StatusOr<File> Create(const aof::Part& increment);
  // After a failure either manifest may be the one that a start finds.
  absl::Status Publish(const aof::Manifest& manifest);
  // For a file of a rewrite that failed. It stays if the manifest on disk may list it.
  void Discard(const aof::Part& part);
  // After Publish.
  void RemoveUnlisted(std::int64_t now_ms);

  // At the start: the snapshot that belongs here.
  void NoteSnapshot(const SnapshotFile& snapshot) { snapshots_.Replace(snapshot); }
  // Before a new snapshot gets its name, and once that is durable. One that is ahead then retires
  // the AOF.
  absl::Status ExpectSnapshot(const SnapshotFile& snapshot);
  absl::Status AcceptSnapshot(const SnapshotFile& snapshot, std::int64_t now_ms);
  // Renames the manifest, so that a start loads the snapshot.
  absl::Status Retire(std::int64_t now_ms);

 private:
  std::filesystem::path manifest_path() const { return path_ / (prefix_ + ".manifest"); }
  std::filesystem::path outdated_path() const { return path_ / (prefix_ + ".manifest.outdated"); }
  // It is there until a rewrite that is needed has been made. That also tells a first AOF that is
  // not ready from one that has lost its manifest.
  std::filesystem::path marker_path() const { return path_ / (prefix_ + ".needs-rewrite"); }
  // It is there while an AOF that was displaced is being written again. A start would otherwise
  // take that for a first AOF, and load a snapshot that is out of date.
  std::filesystem::path lost_path() const { return path_ / (prefix_ + ".lost"); }
  // Where Redis kept the whole AOF before version 7.
  std::filesystem::path single_file_path() const { return io::DirectoryOf(path_) / prefix_; }

  // What is on disk.
  struct Survey {
    std::vector<aof::Part> parts;
    bool has_manifest = false;
    bool has_outdated_manifest = false;
    bool has_marker = false;
    bool is_marked_lost = false;
    bool has_single_file = false;
  };

  aof::Part NewPart(std::int64_t& last_sequence, std::string_view suffix) const;
  std::optional<std::int64_t> SequenceOf(std::string_view name) const;
  absl::StatusOr<Survey> Look() const;
  absl::Status CheckNothingIsUnlisted(const Survey& disk, const aof::Manifest* manifest) const;
  bool HasAof() const;
  void TakeOwnership();
  absl::Status MarkLost();
  void SetManifest(const aof::Manifest& manifest);
  void Stamp(const aof::Manifest& found, std::span<const aof::FileSummary> files);
  aof::Manifest AsStored(aof::Manifest manifest) const;
  absl::Status RetireManifest();
  absl::Status RetireSingleFile(std::int64_t now_ms);
  absl::Status MoveOtherAofAside(std::int64_t now_ms);
  absl::StatusOr<std::filesystem::path> FreeName(const std::filesystem::path& stem,
                                                 std::int64_t now_ms) const;

  io::FileSystem& files_;
  const CurrentOptions& options_;
  const std::filesystem::path path_;
  const std::string prefix_;
  std::optional<aof::Manifest> manifest_;
  std::vector<aof::Part> replaced_;  // Listed once, and not yet removed.
  bool owned_ = false;               // The files there are this run's, to replace as it likes.
  bool was_disowned_ = false;
  std::unique_ptr<io::DirectoryLock> lock_;
  SnapshotRecord snapshots_;
  // No name is used twice, as a manifest whose writing failed may still list it.
  std::int64_t last_base_ = 0;
  std::int64_t last_increment_ = 0;

  mutable std::mutex needed_mutex_;  // A leaf. A file leaves `needed_` before it is removed.
  std::vector<std::filesystem::path> needed_;
};

}  // namespace footfall::persistence
