#pragma once

#include <filesystem>
#include <memory>

#include "base/io/file_system.h"

namespace footfall::io {

// Creates the directory if it is missing, locks it, and proves that it takes new files, so that
// trouble shows at the start and not at the first save.
absl::StatusOr<std::unique_ptr<DirectoryLock>> OpenDataDirectory(FileSystem& file_system,
                                                                 const std::filesystem::path& path);

}  // namespace footfall::io
