#include "tools/import/rotation.h"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/clock.h"
#include "base/glob.h"
#include "base/io/file_system.h"

namespace footfall::importer {

bool IsRotatedName(const std::filesystem::path& log, std::string_view name) {
  const auto goes_on = [&](const std::string& start, std::string_view glob) {
    return name.starts_with(start) && GlobMatches(glob, name.substr(start.size()));
  };
  return goes_on(log.filename(), "[._\\-][0-9]*") ||
         goes_on(log.stem(), "-[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]T*");
}

bool LogFile::is_compressed() const {
  return std::ranges::count(std::array{".gz", ".bz2", ".xz", ".zst"}, path.extension().string()) >
         0;
}

std::vector<LogFile> ListLogFiles(const std::filesystem::path& log) {
  const std::int64_t oldest_ns =
      SystemClock().NowNanos() - std::chrono::nanoseconds(kOldestRotatedFile).count();
  std::vector<LogFile> files;
  const auto add = [&](const std::filesystem::path& path, bool is_rotated) {
    struct stat facts {};
    if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return;
    const std::int64_t modified_ns = facts.st_mtim.tv_sec * 1'000'000'000 + facts.st_mtim.tv_nsec;
    if (!is_rotated || modified_ns >= oldest_ns)
      files.push_back({path, facts.st_ino, facts.st_size, modified_ns, is_rotated});
  };
  add(log, /*is_rotated=*/false);
  const auto add_rotated = [&](const std::filesystem::path& original) {
    std::error_code error;
    for (std::filesystem::directory_iterator at(io::DirectoryOf(original), error), end; at != end;
         at.increment(error)) {
      if (IsRotatedName(original, at->path().filename().string()))
        add(at->path(), /*is_rotated=*/true);
    }
  };
  add_rotated(log);
  // Kubernetes rotates the file that its link points to.
  std::error_code no_link;
  const std::filesystem::path target = std::filesystem::read_symlink(log, no_link);
  if (!no_link) add_rotated(io::DirectoryOf(log) / target);
  return files;
}

}  // namespace footfall::importer
