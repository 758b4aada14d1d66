// Reads a whole log: the base, then each increment. It changes nothing.
#pragma once

#include <filesystem>
#include <vector>

#include "base/io/file_system.h"
#include "base/status.h"
#include "formats/aof/file_reader.h"
#include "formats/aof/manifest.h"

namespace footfall::aof {

// Returns a summary for each of LiveParts(manifest). One may be torn, if the later ones are blank.
//
// A failure names the file and the offset. Damage is kDataLoss, a missing file is
// kFailedPrecondition, and a visitor's failure keeps its code.
absl::StatusOr<std::vector<FileSummary>> ReadLog(io::FileSystem& files,
                                                 const std::filesystem::path& directory,
                                                 const Manifest& manifest,
                                                 const ReadOptions& options, Visitor& visitor);

struct LogScan {
  std::vector<FileSummary> files;  // After a failure, these end with the file at fault.
  absl::Status status;
};

// ReadLog, for a caller that needs to know how far a failed read came.
LogScan ScanLog(io::FileSystem& files, const std::filesystem::path& directory,
                const Manifest& manifest, const ReadOptions& options, Visitor& visitor);

// Whether a file has nothing but its opening frame, or what a crash may have left of that.
absl::StatusOr<bool> IsBlank(io::Source& file);

}  // namespace footfall::aof
