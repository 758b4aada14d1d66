// footfall import --series SERIES [FLAG...] [FILE...]
#pragma once

#include <ostream>
#include <span>

#include "base/status.h"

namespace footfall::cli {

// `argv` starts with the word "import". The table of days goes to `out`, and the rest to `notes`.
absl::Status RunImportCommand(std::span<const char* const> argv, std::ostream& out,
                              std::ostream& notes);

}  // namespace footfall::cli
