#include "support/simulated_file_system.h"

#include <algorithm>
#include <cerrno>
#include <climits>

#include "base/check.h"
#include "base/text.h"

namespace footfall::test {
namespace {

using Path = std::filesystem::path;

absl::Status Cannot(std::string_view action, const Path& path, int code) {
  return SystemError(code, fmt::format("cannot {} {}", action, Quoted(path.native(), PATH_MAX)));
}

// The names that lead from the root to `path`.
std::vector<std::string> PartsOf(const Path& path) {
  std::vector<std::string> parts;
  for (const Path& part : path.lexically_normal().relative_path()) {
    if (!part.empty() && part != ".") parts.push_back(part);
  }
  return parts;
}

}  // namespace

class SimulatedFileSystem::Reader final : public io::Source {
 public:
  Reader(SimulatedFileSystem& owner, InodeId id) : owner_(owner), id_(id) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    const std::lock_guard lock(owner_.mutex_);
    const std::string& content = owner_.inodes_[id_].content;
    if (offset_ >= content.size()) return 0;
    const std::size_t count = content.copy(buffer.data(), buffer.size(), offset_);
    offset_ += count;
    return count;
  }

 private:
  SimulatedFileSystem& owner_;
  InodeId id_;
  std::size_t offset_ = 0;
};

class SimulatedFileSystem::Writer final : public io::WritableFile {
 public:
  Writer(SimulatedFileSystem& owner, InodeId id, Path path)
      : owner_(owner), id_(id), path_(std::move(path)) {}

  absl::Status Write(std::string_view bytes) override {
    absl::Status status = owner_.Before("write", path_);
    if (!status.ok()) bytes = bytes.substr(0, bytes.size() / 2);
    const std::lock_guard lock(owner_.mutex_);
    inode().Change({inode().content.size(), std::string(bytes)});
    return status;
  }

  absl::Status Sync() override {
    const std::size_t edit_count = CountEdits();
    absl::Status status = owner_.Before("sync", path_);
    const std::lock_guard lock(owner_.mutex_);
    if (status.ok()) {
      inode().SyncThrough(edit_count);
    } else {
      for (Edit& edit : inode().unsynced) std::ranges::fill(edit.bytes, '\0');
    }
    return status;
  }

  absl::Status Truncate(std::uint64_t size_bytes) override {
    FOOTFALL_RETURN_IF_ERROR(owner_.Before("truncate", path_));
    const std::lock_guard lock(owner_.mutex_);
    inode().Change({size_bytes, ""});
    return absl::OkStatus();
  }

  bool IsDisplaced() const override {
    const std::lock_guard lock(owner_.mutex_);
    return owner_.Find("find", path_).value_or(kRoot) != id_;
  }

  absl::Status Close() override {
    absl::Status status = owner_.Before("close", path_);
    const std::lock_guard lock(owner_.mutex_);
    FOOTFALL_CHECK(!std::exchange(is_closed_, true));
    return status;
  }

 private:
  // Needs the owner's mutex.
  Inode& inode() {
    FOOTFALL_CHECK(!is_closed_);
    return owner_.inodes_[id_];
  }

  std::size_t CountEdits() {
    const std::lock_guard lock(owner_.mutex_);
    return inode().synced_edit_count + inode().unsynced.size();
  }

  SimulatedFileSystem& owner_;
  InodeId id_;
  Path path_;
  bool is_closed_ = false;
};

class SimulatedFileSystem::Lock final : public io::DirectoryLock {
 public:
  Lock(SimulatedFileSystem& owner, InodeId id) : owner_(owner), id_(id) {}
  ~Lock() override {
    const std::lock_guard lock(owner_.mutex_);
    owner_.locked_.erase(id_);
  }

 private:
  SimulatedFileSystem& owner_;
  InodeId id_;
};

void SimulatedFileSystem::Edit::ApplyTo(std::string& content) const {
  content.resize(size_bytes);
  content += bytes;
}

void SimulatedFileSystem::Inode::Change(Edit edit) {
  edit.ApplyTo(content);
  unsynced.push_back(std::move(edit));
}

void SimulatedFileSystem::Inode::SyncThrough(std::size_t edit_count) {
  auto edit = unsynced.begin();
  for (; synced_edit_count < edit_count; ++synced_edit_count) (edit++)->ApplyTo(durable_content);
  unsynced.erase(unsynced.begin(), edit);
}

std::string SimulatedFileSystem::Inode::Surviving(std::mt19937_64& random) const {
  std::string bytes = durable_content;
  const std::size_t whole_count = random() % (unsynced.size() + 1);
  for (std::size_t i = 0; i < whole_count; ++i) unsynced[i].ApplyTo(bytes);
  if (whole_count == unsynced.size()) return bytes;

  const std::string& torn = unsynced[whole_count].bytes;
  if (!torn.empty()) bytes.append(torn, 0, random() % torn.size());
  // The size may reach the disk before the data does.
  // A real disk loses whole sectors, so a lone zero at any offset would be too harsh.
  if (random() % 4 == 0 && bytes.size() + 1 < content.size()) bytes.resize(content.size());
  return bytes;
}

void SimulatedFileSystem::set_hook(std::function<absl::Status(const Step&)> hook) {
  const std::lock_guard lock(mutex_);
  hook_ = hook ? std::make_shared<decltype(hook)>(std::move(hook)) : nullptr;
}

std::unique_ptr<SimulatedFileSystem> SimulatedFileSystem::AfterPowerLoss() const {
  return Survivor(nullptr);
}

std::unique_ptr<SimulatedFileSystem> SimulatedFileSystem::AfterPowerLoss(
    std::mt19937_64& random) const {
  return Survivor(&random);
}

std::unique_ptr<SimulatedFileSystem> SimulatedFileSystem::AfterCrash() const {
  auto copy = std::make_unique<SimulatedFileSystem>();
  const std::lock_guard lock(mutex_);
  copy->inodes_ = inodes_;
  copy->names_ = names_;
  copy->moves_ = moves_;
  return copy;
}

std::string SimulatedFileSystem::Content(const Path& path) const {
  const std::lock_guard lock(mutex_);
  const auto id = Find("read", path);
  return id.ok() ? inodes_[*id].content : "";
}

void SimulatedFileSystem::Put(const Path& path, std::string_view bytes) {
  const std::lock_guard lock(mutex_);
  FOOTFALL_CHECK(MakeDirectories(io::DirectoryOf(path)).ok());
  AddInode(NameFor("put", path).value(), NewFile(bytes), /*is_durable=*/true);
}

void SimulatedFileSystem::SetModificationTime(const Path& path, std::int64_t unix_ms) {
  const std::lock_guard lock(mutex_);
  inodes_[Find("touch", path).value()].modified_ms = unix_ms;
}

absl::StatusOr<std::unique_ptr<io::Source>> SimulatedFileSystem::OpenForReading(const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("open", path));
  const std::lock_guard lock(mutex_);
  const auto id = FindFile("open", path);
  if (!id.ok()) return id.status();
  return std::make_unique<Reader>(*this, *id);
}

absl::StatusOr<std::unique_ptr<io::WritableFile>> SimulatedFileSystem::Create(const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("create", path));
  const std::lock_guard lock(mutex_);
  const auto name = NameFor("create", path);
  if (!name.ok()) return name.status();
  if (!names_.contains(*name)) {
    const InodeId id = AddInode(*name, NewFile(""), /*is_durable=*/false);
    return std::make_unique<Writer>(*this, id, path);
  }
  const auto id = FindFile("create", path);
  if (!id.ok()) return id.status();
  inodes_[*id].Change({0, ""});
  return std::make_unique<Writer>(*this, *id, path);
}

absl::StatusOr<std::unique_ptr<io::WritableFile>> SimulatedFileSystem::OpenForAppending(
    const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("append", path));
  const std::lock_guard lock(mutex_);
  const auto id = FindFile("append to", path);
  if (!id.ok()) return id.status();
  return std::make_unique<Writer>(*this, *id, path);
}

absl::StatusOr<std::vector<std::string>> SimulatedFileSystem::List(const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("list", path));
  const std::lock_guard lock(mutex_);
  const auto id = FindDirectory("open", path);
  if (!id.ok()) return id.status();
  std::vector<std::string> entries;
  for (const auto& [name, inode] : names_) {
    if (name.first == *id) entries.push_back(name.second);
  }
  return entries;
}

absl::StatusOr<std::int64_t> SimulatedFileSystem::ModificationTime(const Path& path) {
  const std::lock_guard lock(mutex_);
  const auto id = Find("open", path);
  if (!id.ok()) return id.status();
  return inodes_[*id].modified_ms;
}

absl::Status SimulatedFileSystem::Rename(const Path& from, const Path& to) {
  FOOTFALL_RETURN_IF_ERROR(Before("rename", to));
  const std::lock_guard lock(mutex_);
  const auto id = Find("rename", from);
  if (!id.ok()) return id.status();
  const auto new_name = NameFor("rename to", to);
  if (!new_name.ok()) return new_name.status();

  if (const auto old = Find("rename to", to); old.ok() && *old != *id) {
    if (inodes_[*old].is_directory != inodes_[*id].is_directory) {
      return Cannot("rename to", to, inodes_[*old].is_directory ? EISDIR : ENOTDIR);
    }
    if (std::ranges::any_of(names_, [&](const auto& entry) { return entry.first.first == *old; })) {
      return Cannot("rename to", to, ENOTEMPTY);
    }
  }
  Apply({*id, NameFor("rename", from).value(), *new_name});
  return absl::OkStatus();
}

absl::Status SimulatedFileSystem::Remove(const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("remove", path));
  const std::lock_guard lock(mutex_);
  const auto id = FindFile("remove", path);
  if (!id.ok()) return id.status();
  Apply({*id, NameFor("remove", path).value(), std::nullopt});
  return absl::OkStatus();
}

absl::Status SimulatedFileSystem::SyncDirectory(const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("sync directory", path));
  const std::lock_guard lock(mutex_);
  const auto id = FindDirectory("sync the directory", path);
  if (!id.ok()) return id.status();
  // A rename between directories is atomic too, so a sync of either one settles it.
  for (Move& move : moves_) {
    if ((move.from && move.from->first == *id) || (move.to && move.to->first == *id)) {
      move.is_durable = true;
    }
  }
  return absl::OkStatus();
}

absl::Status SimulatedFileSystem::CreateDirectories(const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("make directory", path));
  const std::lock_guard lock(mutex_);
  return MakeDirectories(path);
}

absl::StatusOr<std::unique_ptr<io::DirectoryLock>> SimulatedFileSystem::LockDirectory(
    const Path& path) {
  FOOTFALL_RETURN_IF_ERROR(Before("lock", path));
  const std::lock_guard lock(mutex_);
  const auto id = FindDirectory("open the directory", path);
  if (!id.ok()) return id.status();
  if (!locked_.insert(*id).second) return Cannot("lock the directory", path, EWOULDBLOCK);
  return std::make_unique<Lock>(*this, *id);
}

SimulatedFileSystem::Inode SimulatedFileSystem::NewDirectory() {
  Inode inode;
  inode.is_directory = true;
  return inode;
}

SimulatedFileSystem::Inode SimulatedFileSystem::NewFile(std::string_view durable_content) {
  Inode inode;
  inode.content = inode.durable_content = durable_content;
  return inode;
}

absl::Status SimulatedFileSystem::Before(std::string action, const Path& path) const {
  std::unique_lock lock(mutex_);
  const auto hook = hook_;
  lock.unlock();
  return hook ? (*hook)({std::move(action), path}) : absl::OkStatus();
}

std::unique_ptr<SimulatedFileSystem> SimulatedFileSystem::Survivor(std::mt19937_64* random) const {
  auto copy = std::make_unique<SimulatedFileSystem>();
  const std::lock_guard lock(mutex_);
  for (Move move : moves_) {
    move.is_durable = move.is_durable || (random != nullptr && (*random)() % 2 == 0);
    if (move.is_durable) copy->Apply(move);
  }
  copy->inodes_.resize(inodes_.size());
  for (const auto& [name, id] : copy->names_) {
    const Inode& inode = inodes_[id];
    copy->inodes_[id] = NewFile(random ? inode.Surviving(*random) : inode.durable_content);
    copy->inodes_[id].is_directory = inode.is_directory;
  }
  return copy;
}

absl::StatusOr<SimulatedFileSystem::InodeId> SimulatedFileSystem::Find(std::string_view action,
                                                                       const Path& path) const {
  InodeId id = kRoot;
  for (const std::string& part : PartsOf(path)) {
    if (!inodes_[id].is_directory) return Cannot(action, path, ENOTDIR);
    const auto entry = names_.find({id, part});
    if (entry == names_.end()) return Cannot(action, path, ENOENT);
    id = entry->second;
  }
  return id;
}

absl::StatusOr<SimulatedFileSystem::InodeId> SimulatedFileSystem::FindFile(std::string_view action,
                                                                           const Path& path) const {
  auto id = Find(action, path);
  if (id.ok() && inodes_[*id].is_directory) return Cannot(action, path, EISDIR);
  return id;
}

absl::StatusOr<SimulatedFileSystem::InodeId> SimulatedFileSystem::FindDirectory(
    std::string_view action, const Path& path) const {
  auto id = Find(action, path);
  if (id.ok() && !inodes_[*id].is_directory) return Cannot(action, path, ENOTDIR);
  return id;
}

absl::StatusOr<SimulatedFileSystem::Name> SimulatedFileSystem::NameFor(std::string_view action,
                                                                       const Path& path) const {
  const std::vector<std::string> parts = PartsOf(path);
  if (parts.empty()) return Cannot(action, path, EISDIR);
  Path parent;
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) parent /= parts[i];
  const auto directory = FindDirectory(action, parent);
  if (!directory.ok())
    return Cannot(action, path, IsNotFound(directory.status()) ? ENOENT : ENOTDIR);
  return Name(*directory, parts.back());
}

absl::Status SimulatedFileSystem::MakeDirectories(const Path& path) {
  InodeId id = kRoot;
  for (const std::string& part : PartsOf(path)) {
    const Name name(id, part);
    id = names_.contains(name) ? names_[name] : AddInode(name, NewDirectory(), /*is_durable=*/true);
    if (!inodes_[id].is_directory) return Cannot("create the directory", path, ENOTDIR);
  }
  return absl::OkStatus();
}

SimulatedFileSystem::InodeId SimulatedFileSystem::AddInode(const Name& name, Inode inode,
                                                           bool is_durable) {
  const InodeId id = inodes_.size();
  inodes_.push_back(std::move(inode));
  Apply({id, std::nullopt, name, is_durable});
  return id;
}

void SimulatedFileSystem::Apply(const Move& move) {
  // Not by `from`: if an earlier move was lost, that name may be another file's.
  std::erase_if(names_, [&](const auto& entry) { return entry.second == move.inode; });
  if (move.to) names_[*move.to] = move.inode;
  moves_.push_back(move);
}

}  // namespace footfall::test
