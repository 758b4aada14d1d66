#include "tools/import/tail.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "tools/logs/line_splitter.h"

namespace footfall::importer {

absl::StatusOr<std::unique_ptr<Tail>> Tail::Open(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return SystemError(errno, path.string());
  return std::make_unique<Tail>(descriptor);
}

Tail::~Tail() { close(descriptor_); }

std::uint64_t Tail::inode() const {
  struct stat facts {};
  fstat(descriptor_, &facts);
  return facts.st_ino;
}

absl::StatusOr<bool> Tail::Read(absl::FunctionRef<absl::Status(std::string_view)> take) {
  constexpr std::size_t kComparedBytes = 512;
  std::array<char, 1 << 16> buffer;
  while (true) {
    // One read gives the old bytes and the new, so that they are of the same moment.
    const ssize_t count = pread(descriptor_, buffer.data(), buffer.size(),
                                static_cast<off_t>(offset_ - latest_.size()));
    if (count < 0) return SystemError(errno, "cannot read");
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(count));
    if (!bytes.starts_with(latest_)) {
      offset_ = 0;
      latest_.clear();
      unfinished_.clear();
      return false;
    }
    std::string_view added = bytes.substr(latest_.size());
    if (added.empty()) return true;
    offset_ += added.size();
    latest_ = bytes.substr(bytes.size() - std::min(bytes.size(), kComparedBytes));

    // A writer that keeps its own offset leaves zeros where the file was cut.
    if (unfinished_.empty())
      added.remove_prefix(std::min(added.find_first_not_of('\0'), added.size()));
    const std::size_t whole_bytes = added.rfind('\n') + 1;
    if (whole_bytes > 0) {
      FOOTFALL_RETURN_IF_ERROR(take(unfinished_.append(added.substr(0, whole_bytes))));
      unfinished_.clear();
    }
    if (unfinished_.size() <= kMaxLineBytes) unfinished_ += added.substr(whole_bytes);
  }
}

}  // namespace footfall::importer
