// footfall check PATH [--repair]
#pragma once

#include <ostream>
#include <span>

#include "base/io/file_system.h"
#include "base/status.h"

namespace footfall::cli {

// `argv` starts with the word "check". The summary goes to `out`.
absl::Status RunCheckCommand(std::span<const char* const> argv, io::FileSystem& files,
                             std::ostream& out);

}  // namespace footfall::cli
