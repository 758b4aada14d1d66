// footfall export --period PERIOD [FLAG...]
#pragma once

#include <ostream>
#include <span>

#include "base/status.h"

namespace footfall::cli {

// `argv` starts with the word "export". The export goes to `out`, and the rest to `notes`.
absl::Status RunExportCommand(std::span<const char* const> argv, std::ostream& out,
                              std::ostream& notes);

}  // namespace footfall::cli
