// footfall cluster [ACTION] [FLAG...]
#pragma once

#include <ostream>
#include <span>

#include "base/status.h"

namespace footfall::cli {

// `argv` starts with the word "cluster".
absl::Status RunClusterCommand(std::span<const char* const> argv, std::ostream& out);

}  // namespace footfall::cli
