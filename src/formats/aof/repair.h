// Cuts a log back to its last good record. Nothing else may be writing to the log.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "formats/aof/manifest.h"
#include "formats/aof/reader.h"

namespace footfall::aof {

// Atomically and durably.
absl::Status CopyFile(io::FileSystem& files, const std::filesystem::path& from,
                      const std::filesystem::path& to);

// The end of a file, or all of it.
struct Tail {
  std::filesystem::path path;
  std::uint64_t offset = 0;
  std::uint64_t size_bytes = 0;
  std::uint64_t commands = 0;  // Known by their first bytes alone. MULTI and EXEC do not count.
};

absl::StatusOr<Tail> MeasureTail(io::FileSystem& files, const std::filesystem::path& path,
                                 std::uint64_t offset);

// Whether the scan found a torn tail, or damage among commands. An RDB has no sound part to keep.
bool IsRepairable(const LogScan& scan);

struct Repair {
  std::vector<Tail> dropped;  // The file that was cut, then those that left the manifest.
  std::vector<std::filesystem::path> copies;
};

// `scan` must be repairable, and of `manifest`. A log of one file needs no `manifest_path`.
//
// Files after a damaged one are dropped, since their commands assume those that are lost. Every
// file that is to change is first copied durably, to NAME.before-repair or, if that is taken,
// NAME.before-repair-2 and so on. If it is interrupted, the log is as it was, or repaired, or has
// the same fault and lacks the later files.
absl::StatusOr<Repair> RepairLog(io::FileSystem& files, const std::filesystem::path& manifest_path,
                                 const Manifest& manifest, const LogScan& scan);

}  // namespace footfall::aof
