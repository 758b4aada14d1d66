// Works out what the path given to `footfall check` stands for.
#pragma once

#include <filesystem>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"

namespace footfall::cli {

struct Target {
  enum class Kind { kSnapshot, kManifest, kLogFile, kLogWithoutManifest };

  Kind kind;
  std::filesystem::path path;  // For kLogWithoutManifest, the directory.
};

// Finds at least one. A file is known by its first bytes, or failing that by its name, and in a
// directory only the usual extensions are tried. A file that is listed in a manifest beside it
// stands for that manifest, since cutting it alone could leave a gap in the log.
absl::StatusOr<std::vector<Target>> FindTargets(io::FileSystem& files,
                                                const std::filesystem::path& path);

// The directory that a server locks while it uses this manifest or log file.
std::filesystem::path DataDirectoryOf(const Target& log);

}  // namespace footfall::cli
