#include "server/log_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>

namespace footfall::server {
namespace {

int OpenForAppending(const std::filesystem::path& path) {
  return open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
}

}  // namespace

absl::StatusOr<std::unique_ptr<LogFile>> LogFile::Open(const std::filesystem::path& path) {
  std::error_code left_for_open_to_report;
  std::filesystem::create_directories(path.parent_path(), left_for_open_to_report);
  const int descriptor = OpenForAppending(path);
  if (descriptor < 0) return SystemError(errno, "cannot open " + path.string());
  return std::unique_ptr<LogFile>(new LogFile(path, descriptor));
}

LogFile::~LogFile() { close(descriptor_); }

void LogFile::Append(std::string_view line) const {
  FollowRotation();
  std::ignore = write(descriptor_, line.data(), line.size());  // A failure has nowhere to be told.
}

// If the path cannot be opened, lines go on to the old file.
void LogFile::FollowRotation() const {
  struct stat named {};
  struct stat held {};
  if (stat(path_.c_str(), &named) == 0 && fstat(descriptor_, &held) == 0 &&
      named.st_dev == held.st_dev && named.st_ino == held.st_ino) {
    return;
  }
  const int fresh = OpenForAppending(path_);
  if (fresh < 0) return;
  dup3(fresh, descriptor_, O_CLOEXEC);
  close(fresh);
}

}  // namespace footfall::server
