#pragma once

#include <filesystem>
#include <ostream>

#include "base/io/file_system.h"
#include "base/status.h"

namespace footfall::cli {

// Verifies the snapshots and logs at `path`, and summarises them on `out`. Without `repair` it
// changes and locks nothing. A failure has a paragraph for each fault that remains, with advice.
absl::Status Check(io::FileSystem& files, const std::filesystem::path& path, bool repair,
                   std::ostream& out);

}  // namespace footfall::cli
