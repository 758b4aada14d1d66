// footfall demo [FLAG...]
#pragma once

#include <ostream>
#include <span>
#include <string_view>

#include "base/status.h"

namespace footfall::cli {

// `argv` starts with the word "demo", and `program` is the word before that.
absl::Status RunDemoCommand(std::string_view program, std::span<const char* const> argv,
                            std::ostream& out);

}  // namespace footfall::cli
