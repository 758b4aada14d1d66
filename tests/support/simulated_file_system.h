// A file system in memory that knows what a power loss would leave: each file's content as of its
// last Sync, and each directory's names as of its last SyncDirectory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/io/file_system.h"

namespace footfall::test {

// Thread-safe. It must outlive its open files and locks. The current directory is the root.
class SimulatedFileSystem final : public io::FileSystem {
 public:
  using Path = std::filesystem::path;

  struct Step {
    // "open", "create", "append", "list", "write", "sync", "truncate", "close", "rename", "remove",
    // "sync directory", "make directory" or "lock".
    std::string action;
    // For "rename", the new name. For an open file, the name that it was opened by.
    Path path;
  };

  // `hook` is called before each step with no lock held, so it may block or take a copy. An error
  // fails the step, which then does nothing, but for these:
  // - A failed write leaves the first half of its bytes.
  // - After a failed sync, as on Linux, the unsynced bytes still read back, but what a later sync
  //   makes durable in their place is zeros.
  // A sync does not cover what is written while its hook runs.
  void set_hook(std::function<absl::Status(const Step&)> hook);

  // These copies have no hook, and no directory of theirs is locked.

  // Only what is durable.
  std::unique_ptr<SimulatedFileSystem> AfterPowerLoss() const;
  // Some of the rest too. Each file keeps a prefix of its unsynced changes, cut at any byte and
  // sometimes padded with zeros. Each unsynced change of a name survives whole or not at all.
  std::unique_ptr<SimulatedFileSystem> AfterPowerLoss(std::mt19937_64& random) const;
  // Only the process died: everything is still there, and what was unsynced is still unsynced.
  std::unique_ptr<SimulatedFileSystem> AfterCrash() const;

  // These are not steps, and nor are ModificationTime and a file's IsDisplaced.

  // What a reader would see, or nothing if there is no such file.
  std::string Content(const Path& path) const;
  // Durably gives the name to a new file, and creates the directories on the way.
  void Put(const Path& path, std::string_view bytes);
  // There is no clock here, so a file's time is the latest possible until this sets it.
  void SetModificationTime(const Path& path, std::int64_t unix_ms);

  absl::StatusOr<std::unique_ptr<io::Source>> OpenForReading(const Path& path) override;
  absl::StatusOr<std::unique_ptr<io::WritableFile>> Create(const Path& path) override;
  absl::StatusOr<std::unique_ptr<io::WritableFile>> OpenForAppending(const Path& path) override;
  absl::StatusOr<std::vector<std::string>> List(const Path& path) override;
  absl::StatusOr<std::int64_t> ModificationTime(const Path& path) override;
  absl::Status Rename(const Path& from, const Path& to) override;
  absl::Status Remove(const Path& path) override;
  absl::Status SyncDirectory(const Path& path) override;
  absl::Status CreateDirectories(const Path& path) override;
  absl::StatusOr<std::unique_ptr<io::DirectoryLock>> LockDirectory(const Path& path) override;

 private:
  class Reader;
  class Writer;
  class Lock;

  using InodeId = std::size_t;
  using Name = std::pair<InodeId, std::string>;  // A directory, and an entry in it.
  static constexpr InodeId kRoot = 0;

  // Sets the file's size, then appends the bytes.
  struct Edit {
    void ApplyTo(std::string& content) const;

    std::size_t size_bytes;
    std::string bytes;
  };

  struct Inode {
    void Change(Edit edit);
    void SyncThrough(std::size_t edit_count);
    std::string Surviving(std::mt19937_64& random) const;

    bool is_directory = false;
    std::int64_t modified_ms = INT64_MAX;
    std::string content;
    std::string durable_content;
    std::vector<Edit> unsynced;
    std::size_t synced_edit_count = 0;
  };

  // A creation has no `from`, and a removal no `to`.
  struct Move {
    InodeId inode;
    std::optional<Name> from;
    std::optional<Name> to;
    bool is_durable = false;
  };

  static Inode NewDirectory();
  static Inode NewFile(std::string_view durable_content);

  absl::Status Before(std::string action, const Path& path) const;
  std::unique_ptr<SimulatedFileSystem> Survivor(std::mt19937_64* random) const;

  // These need `mutex_`. Their errors read "cannot ACTION PATH: reason".
  absl::StatusOr<InodeId> Find(std::string_view action, const Path& path) const;
  absl::StatusOr<InodeId> FindFile(std::string_view action, const Path& path) const;
  absl::StatusOr<InodeId> FindDirectory(std::string_view action, const Path& path) const;
  absl::StatusOr<Name> NameFor(std::string_view action, const Path& path) const;
  absl::Status MakeDirectories(const Path& path);
  InodeId AddInode(const Name& name, Inode inode, bool is_durable);
  void Apply(const Move& move);

  mutable std::mutex mutex_;
  std::shared_ptr<const std::function<absl::Status(const Step&)>> hook_;
  std::vector<Inode> inodes_ = {NewDirectory()};  // Never freed: a removal may yet be undone.
  std::map<Name, InodeId> names_;
  std::vector<Move> moves_;  // All that led to `names_`, in order.
  std::set<InodeId> locked_;
};

}  // namespace footfall::test
