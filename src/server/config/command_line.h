#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::config {

struct Invocation {
  std::optional<Settings> settings;   // Empty if only text was asked for: --help or --version.
  std::string text;                   // What to print then. It ends in a newline.
  std::filesystem::path config_file;  // As it was given. Empty if there is none.
  bool role_is_flag = false;          // --replicaof, which CONFIG REWRITE cannot undo.
  std::vector<std::string> warnings;  // For the log, one line each.
};

// Flags win over the file, which is the first argument or the value of --config, and that over the
// defaults. `argv` starts with the program's name. An error is one line.
absl::StatusOr<Invocation> ParseCommandLine(std::span<const char* const> argv,
                                            std::string_view version);

}  // namespace footfall::config
