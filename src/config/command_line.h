#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "config/settings.h"

namespace footfall::config {

struct Invocation {
  std::optional<Settings> settings;   // Empty if only text was asked for: --help or --version.
  std::string text;                   // What to print then. It ends in a newline.
  std::filesystem::path config_file;  // As it was given. Empty if there is none.
};

// Flags win over the file that --config names, and that over the defaults. `argv` starts with the
// program's name. An error is one line.
absl::StatusOr<Invocation> ParseCommandLine(std::span<const char* const> argv,
                                            std::string_view version);

}  // namespace footfall::config
