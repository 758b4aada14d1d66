#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace footfall::importer {

// A follower that was down, or too slow, finds the lines that it missed in a rotated file.
inline constexpr std::chrono::hours kOldestRotatedFile{7 * 24};

// access.log.1, access.log-20261107.gz, or Caddy's access-2026-11-07T10-00-00.000.log.
bool IsRotatedName(const std::filesystem::path& log, std::string_view name);

struct LogFile {
  bool is_compressed() const;
  // The same file with the same content, under any name.
  bool IsUnchanged(const LogFile& other) const {
    return inode == other.inode && size == other.size && modified_ns == other.modified_ns;
  }

  std::filesystem::path path;
  std::uint64_t inode;
  std::int64_t size;
  std::int64_t modified_ns;
  bool is_rotated;
};

// The log, if it exists, and then its rotated files that are recent.
std::vector<LogFile> ListLogFiles(const std::filesystem::path& log);

}  // namespace footfall::importer
