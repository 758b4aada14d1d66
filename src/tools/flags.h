#pragma once

#include <optional>
#include <ostream>
#include <span>
#include <string_view>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/status.h"

namespace footfall::cli {

// Empty if the subcommand should run. Otherwise its outcome: the help has gone to `out`, or the
// flags are wrong, and the error ends in `advice`.
inline std::optional<absl::Status> ParseFlags(CLI::App& app, std::span<const char* const> argv,
                                              std::ostream& out, std::string_view advice) {
  try {
    app.parse(static_cast<int>(argv.size()), argv.data());
  } catch (const CLI::CallForHelp&) {
    out << app.help();
    return absl::OkStatus();
  } catch (const CLI::ParseError& error) {
    return Error("{}; {}", error.what(), advice);
  }
  return std::nullopt;
}

}  // namespace footfall::cli
