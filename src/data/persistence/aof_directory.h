// The AOF's files on disk, in Redis's layout (see docs/internals/formats.md).
//
// The manifest is the only truth, and is replaced atomically. A file is durable before a manifest
// lists it, and takes changes only once that manifest is durable too.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/persistence/options.h"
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
    bool needs_rewrite = false;
  };

  AofDirectory(io::FileSystem& files, const CurrentOptions& options);

  const std::filesystem::path& path() const { return path_; }
  // The files that lead to the data in memory, if there are any.
  const std::optional<aof::Manifest>& manifest() const { return manifest_; }

  // Fails if there are files of the AOF that a manifest should list, and none does.
  absl::StatusOr<std::optional<Found>> Find();

  // Takes over an AOF that has been loaded: cuts off a torn tail, and makes the rest durable. Gives
  // the file to go on with, or null if a rewrite has to make one.
  absl::StatusOr<File> Adopt(const Found& found, std::span<const aof::FileSummary> files);

  // After a failed sync, a file may read back what is not on disk, so a later start must not append
  // to it. Any thread may call this.
  void MarkForRewrite() const;

  // The steps of a rewrite.
  absl::Status Prepare(std::int64_t now_ms);
  aof::Part NewBase() { return NewPart(last_base_, "base.rdb"); }
  aof::Part NewIncrement() { return NewPart(last_increment_, "incr.aof"); }
  absl::StatusOr<File> Create(const aof::Part& increment);
  // After a failure either manifest may be the one that a start finds.
  absl::Status Publish(const aof::Manifest& manifest);
  // For a file of a rewrite that failed. It stays if the manifest on disk may list it.
  void Discard(const aof::Part& part);
  // After Publish.
  void RemoveUnlisted(std::int64_t now_ms);

  // While the AOF is off, it is up to date for as long as Image::commanded_changes is this.
  void set_current_at(std::optional<std::uint64_t> changes) { current_at_ = changes; }
  // For a snapshot that was taken with the AOF off. If that has newer data, the manifest is
  // renamed, or a start with appendonly on would prefer the AOF.
  absl::Status YieldToSnapshot(std::uint64_t changes, std::int64_t now_ms);

 private:
  std::filesystem::path manifest_path() const { return path_ / (prefix_ + ".manifest"); }
  std::filesystem::path outdated_path() const { return path_ / (prefix_ + ".manifest.outdated"); }
  // It is there until a rewrite that is needed has been made. That also tells a first AOF that is
  // not ready from one that has lost its manifest.
  std::filesystem::path marker_path() const { return path_ / (prefix_ + ".needs-rewrite"); }
  // Where Redis kept the whole AOF before version 7.
  std::filesystem::path single_file_path() const { return io::DirectoryOf(path_) / prefix_; }

  // What is on disk.
  struct Survey {
    std::vector<aof::Part> parts;
    bool has_manifest = false;
    bool has_outdated_manifest = false;
    bool has_marker = false;
    bool has_single_file = false;
  };

  aof::Part NewPart(std::int64_t& last_sequence, std::string_view suffix) const;
  std::optional<std::int64_t> SequenceOf(std::string_view name) const;
  absl::StatusOr<Survey> Look() const;
  absl::Status CheckNothingIsUnlisted(const Survey& disk, const aof::Manifest* manifest) const;
  void TakeOwnership();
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
  std::unique_ptr<io::DirectoryLock> lock_;
  std::optional<std::uint64_t> current_at_;
  // No name is used twice, as a manifest whose writing failed may still list it.
  std::int64_t last_base_ = 0;
  std::int64_t last_increment_ = 0;
};

}  // namespace footfall::persistence
