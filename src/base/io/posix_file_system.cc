#include "base/io/posix_file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <optional>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace footfall::io {
namespace {

namespace fs = std::filesystem;

// Handing data to the disk this often keeps the final sync of a large file short.
constexpr off_t kWritebackStepBytes = 8 << 20;

std::string Name(const fs::path& path) { return Quoted(path.native(), PATH_MAX); }

// Describes the failure in errno.
absl::Status Cannot(std::string_view action, const fs::path& path) {
  const int code = errno;
  return SystemError(code, fmt::format("cannot {} {}", action, Name(path)));
}

template <typename SystemCall>
auto RetryIfInterrupted(SystemCall call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

class Descriptor {
 public:
  // If it is not open afterwards, errno says why.
  Descriptor(const fs::path& path, int flags)
      : fd_(RetryIfInterrupted(
            [&] { return open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR); })) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.Release()) {}
  ~Descriptor() {
    if (is_open()) close(fd_);
  }

  bool is_open() const { return fd_ >= 0; }
  int get() const { return fd_; }
  int Release() { return std::exchange(fd_, -1); }

 private:
  int fd_;
};

class PosixSource final : public Source {
 public:
  PosixSource(Descriptor file, fs::path path) : file_(std::move(file)), path_(std::move(path)) {}

  absl::StatusOr<std::size_t> Read(std::span<char> buffer) override {
    const ssize_t count =
        RetryIfInterrupted([&] { return read(file_.get(), buffer.data(), buffer.size()); });
    if (count < 0) return Cannot("read", path_);
    return static_cast<std::size_t>(count);
  }

 private:
  Descriptor file_;
  fs::path path_;
};

// It asks for no times, which would make a network file system flush, and a local one stamp the
// next write. After a failure, errno says why.
std::optional<struct statx> LookUpInode(const fs::path& path) {
  struct statx inode {};
  if (statx(AT_FDCWD, path.c_str(), AT_STATX_DONT_SYNC, STATX_INO | STATX_SIZE, &inode) < 0) {
    return std::nullopt;
  }
  return inode;
}

class PosixWritableFile final : public WritableFile {
 public:
  // `file` must be in append mode.
  PosixWritableFile(Descriptor file, fs::path path)
      : file_(std::move(file)), path_(std::move(path)), size_(lseek(file_.get(), 0, SEEK_END)) {}

  absl::Status Write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count =
          RetryIfInterrupted([&] { return write(file_.get(), bytes.data(), bytes.size()); });
      if (count < 0) return Cannot("write", path_);
      bytes.remove_prefix(count);
      size_ += count;
    }
    if (size_ - written_back_ >= kWritebackStepBytes) StartWriteback();
    return absl::OkStatus();
  }

  absl::Status Sync() override {
    if (RetryIfInterrupted([&] { return fdatasync(file_.get()); }) < 0) {
      return Cannot("sync", path_);
    }
    return absl::OkStatus();
  }

  absl::Status Truncate(std::uint64_t size_bytes) override {
    const auto size = static_cast<off_t>(size_bytes);
    if (RetryIfInterrupted([&] { return ftruncate(file_.get(), size); }) < 0) {
      return Cannot("shorten", path_);
    }
    size_ = written_back_ = size;
    return absl::OkStatus();
  }

  bool IsDisplaced() const override {
    const std::optional<struct statx> found = LookUpInode(path_);
    if (!found) return errno == ENOENT || errno == ENOTDIR;
    const auto identity = [](const struct statx& inode) {
      return std::tuple(inode.stx_dev_major, inode.stx_dev_minor, inode.stx_ino);
    };
    return std::cmp_less(found->stx_size, size_) ||
           (opened_ && identity(*found) != identity(*opened_));
  }

  absl::Status Close() override {
    // Linux frees the descriptor even when it is interrupted, so a retry could close another file.
    if (close(file_.Release()) < 0 && errno != EINTR) return Cannot("close", path_);
    return absl::OkStatus();
  }

 private:
  // Only a hint. Waiting for the result here would use up the error that Sync has to report.
  void StartWriteback() {
    sync_file_range(file_.get(), written_back_, size_ - written_back_, SYNC_FILE_RANGE_WRITE);
    written_back_ = size_;
  }

  Descriptor file_;
  fs::path path_;
  off_t size_;
  off_t written_back_ = size_;
  const std::optional<struct statx> opened_ = LookUpInode(path_);
};

class PosixDirectoryLock final : public DirectoryLock {
 public:
  explicit PosixDirectoryLock(Descriptor directory) : directory_(std::move(directory)) {}

 private:
  Descriptor directory_;
};

// Whether `path`, or a directory on the way to it, is a symbolic link that leads nowhere.
bool CrossesBrokenLink(const fs::path& path) {
  std::error_code ignored;
  for (fs::path step = path; step.has_relative_path(); step = step.parent_path()) {
    if (fs::is_symlink(step, ignored) && !fs::exists(step, ignored)) return true;
  }
  return false;
}

// Abseil takes several other codes, such as that of a missing device, for kNotFound too.
absl::Status CannotOpen(int code, const fs::path& path) {
  absl::Status failure = SystemError(code, fmt::format("cannot open {}", Name(path)));
  if (code != ENOENT) return absl::FailedPreconditionError(failure.message());
  if (!CrossesBrokenLink(path)) return failure;
  return absl::FailedPreconditionError(fmt::format("{} (a broken link)", Message(failure)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Source>> PosixFileSystem::OpenForReading(const fs::path& path) {
  Descriptor file(path, O_RDONLY);
  if (!file.is_open()) return CannotOpen(errno, path);
  return std::make_unique<PosixSource>(std::move(file), path);
}

absl::StatusOr<std::unique_ptr<WritableFile>> PosixFileSystem::Create(const fs::path& path) {
  Descriptor file(path, O_WRONLY | O_APPEND | O_CREAT | O_TRUNC | O_NOFOLLOW);
  if (!file.is_open()) return Cannot("create", path);
  fchmod(file.get(), S_IRUSR | S_IWUSR);  // For one that existed. Not every file system has modes.
  return std::make_unique<PosixWritableFile>(std::move(file), path);
}

absl::StatusOr<std::unique_ptr<WritableFile>> PosixFileSystem::OpenForAppending(
    const fs::path& path) {
  Descriptor file(path, O_WRONLY | O_APPEND | O_NOFOLLOW);
  if (!file.is_open()) return Cannot("append to", path);
  return std::make_unique<PosixWritableFile>(std::move(file), path);
}

absl::StatusOr<std::vector<std::string>> PosixFileSystem::List(const fs::path& path) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at(path, error), end; !error && at != end; at.increment(error)) {
    names.push_back(at->path().filename());
  }
  if (error) return CannotOpen(error.value(), path);
  std::ranges::sort(names);
  return names;
}

absl::StatusOr<std::int64_t> PosixFileSystem::ModificationTime(const fs::path& path) {
  struct stat inode {};
  if (stat(path.c_str(), &inode) < 0) return CannotOpen(errno, path);
  return inode.st_mtim.tv_sec * 1000 + inode.st_mtim.tv_nsec / 1'000'000;
}

absl::Status PosixFileSystem::Rename(const fs::path& from, const fs::path& to) {
  if (std::rename(from.c_str(), to.c_str()) == 0) return absl::OkStatus();
  const int code = errno;
  return SystemError(code, fmt::format("cannot rename {} to {}", Name(from), Name(to)));
}

absl::Status PosixFileSystem::Remove(const fs::path& path) {
  return unlink(path.c_str()) == 0 ? absl::OkStatus() : Cannot("remove", path);
}

absl::Status PosixFileSystem::SyncDirectory(const fs::path& path) {
  const Descriptor directory(path, O_RDONLY | O_DIRECTORY);
  // Some network and virtual machines' file systems answer EINVAL.
  const bool done =
      directory.is_open() &&
      (RetryIfInterrupted([&] { return fsync(directory.get()); }) == 0 || errno == EINVAL);
  return done ? absl::OkStatus() : Cannot("sync the directory", path);
}

absl::Status PosixFileSystem::CreateDirectories(const fs::path& path) {
  fs::path step;
  for (const fs::path& name : path) {
    step /= name;
    std::error_code error;
    if (fs::create_directory(step, error)) {
      FOOTFALL_RETURN_IF_ERROR(SyncDirectory(DirectoryOf(step)));
    } else if (error) {
      // "File exists" would hide the trouble, which is that the file is not a directory.
      const int code = error.value() == EEXIST ? ENOTDIR : error.value();
      return SystemError(code, fmt::format("cannot create the directory {}", Name(path)));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<DirectoryLock>> PosixFileSystem::LockDirectory(
    const fs::path& path) {
  Descriptor directory(path, O_RDONLY | O_DIRECTORY);
  if (!directory.is_open()) return Cannot("open the directory", path);
  if (RetryIfInterrupted([&] { return flock(directory.get(), LOCK_EX | LOCK_NB); }) == 0) {
    return std::make_unique<PosixDirectoryLock>(std::move(directory));
  }
  if (errno != EWOULDBLOCK) return Cannot("lock the directory", path);
  return absl::UnavailableError(
      fmt::format("another Footfall is using the directory {}", Name(path)));
}

}  // namespace footfall::io
